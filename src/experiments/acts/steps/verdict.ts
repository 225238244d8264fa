/** An act's effect against its controls, and the verdict. */

import { mean, range as upTo } from 'd3';
import { z } from 'zod';
import { fixed, range } from '../../../base/format.ts';
import { rounded } from '../../../base/rounded.ts';
import { type Interval, percentileInterval, resample, wilson } from '../../../stats/intervals.ts';
import type { Rng } from '../../../stats/random.ts';
import { LEVEL, tailP } from '../../../stats/tests.ts';
import { interval } from '../../method/params.ts';
import type { Gate } from '../../types.ts';

const DRAWS = 1000;

export const actResult = z.object({
  /** The measure under the operation. */
  effect: z.number(),
  /** The measure under each control, and their mean. */
  controls: z.array(z.number()).max(64),
  control: z.number(),
  /** Of effect minus control. */
  interval,
  margin: z.number(),
  /** `marginal` when there is a lead, and its interval spans the margin. */
  verdict: z.enum(['separates', 'marginal', 'fails']),
  p: z.number(),
  /** Prompts. */
  n: z.number(),
});
export type ActResult = z.infer<typeof actResult>;

/** A row is whatever the measure needs of one prompt's reply. Every list has the same prompts in the same order. */
export interface Comparison<Row> {
  edited: readonly Row[];
  controls: readonly (readonly Row[])[];
  /** Called thousands of times, so parse text beforehand. NaN where it is undefined. */
  measure(rows: Row[]): number;
  margin: number;
  /** Where the measure is made of rates: the prompts in the smallest of them. */
  rateSize?(rows: readonly Row[]): number;
}

/** Resampling cannot show what no prompt did. So the interval reaches at least as far as Wilson's for 0 of `n`. */
function widened([low, high]: Interval, lead: number, n: number): Interval {
  const [, reach] = wilson(0, n);
  return [Math.min(low, Math.max(-1, lead - reach)), Math.max(high, Math.min(1, lead + reach))];
}

/** The interval resamples prompts and controls. The one-sided p shuffles, within each prompt, which edit was the real one. */
export function againstControls<Row>(comparison: Comparison<Row>, rng: Rng): ActResult {
  const { edited, controls, measure, margin, rateSize } = comparison;
  const lead = ([first, ...rest]: Row[][]): number => measure(first) - (mean(rest, measure) ?? Number.NaN);
  const arms = [edited, ...controls].map((rows) => [...rows]);
  const prompts = upTo(edited.length);

  const resampled = upTo(DRAWS).map(() => {
    const drawn = resample(prompts, rng);
    return lead([edited, ...resample(controls, rng)].map((rows) => drawn.map((prompt) => rows[prompt])));
  });
  const shuffled = upTo(DRAWS).map(() => {
    const byPrompt = prompts.map((prompt) => rng.shuffled(arms.map((rows) => rows[prompt])));
    return lead(arms.map((_, arm) => byPrompt.map((rows) => rows[arm])));
  });

  const [effect, ...measures] = arms.map((rows) => measure(rows));
  const [observed, spread] = [lead(arms), percentileInterval(resampled)];
  const isNarrow = rateSize !== undefined || spread[0] === spread[1];
  const [low, high] = isNarrow ? widened(spread, observed, rateSize?.(edited) ?? edited.length) : spread;
  const p = tailP(observed, shuffled);
  const unseparated = observed > 0 && high > margin ? 'marginal' : 'fails';
  return {
    effect,
    controls: measures,
    control: mean(measures) ?? 0,
    interval: [low, high],
    margin,
    verdict: low > margin && p < LEVEL ? 'separates' : unseparated,
    p,
    n: edited.length,
  };
}

/** From the digits that a result keeps, so that a gate and a figure round a tie the same way. */
export function leadText(act: ActResult): string {
  const { effect, control, interval } = rounded(act, 4);
  return `${fixed(effect - control)} (95% interval ${range(interval)})`;
}

export function actGate(name: string, act: ActResult): Gate {
  const { margin, verdict, p } = act;
  const numbers = `leads by ${leadText(act)}, margin ${fixed(margin)}`;
  return {
    name,
    passed: verdict === 'separates',
    detail: verdict === 'marginal' ? `marginal: ${numbers}` : numbers,
    p,
  };
}

/** Summary entries for an act; all null if it was left out. */
export function actSummary(key: string, act: ActResult | undefined): Record<string, number | null> {
  return {
    [`${key}Effect`]: act?.effect ?? null,
    [`${key}Control`]: act?.control ?? null,
    [`${key}Lead`]: act ? act.effect - act.control : null,
    [`${key}LeadLow`]: act?.interval[0] ?? null,
    [`${key}LeadHigh`]: act?.interval[1] ?? null,
  };
}
