/** One dose-response curve with its controls, for cells that set two side by side. */
import { extent, transpose } from 'd3';
import { z } from 'zod';
import { bootstrapDose, fitDose } from '../../stats/dose.ts';
import { createRng } from '../../stats/random.ts';
import type { Context, Gate } from '../types.ts';
import { randomDirections } from './directions.ts';
import { fixed } from './format.ts';
import type { Ablate } from './interventions.ts';
import { count, interval } from './params.ts';
import { baselineProblem, baselines, type Study } from './study.ts';
import { type Condition, runGroups, tally } from './trials.ts';

const CONTROL_RANGE = 0.3;

export const curveData = z.object({
  n: count,
  /** Refused prompts that comply at each dose: under the direction, and under one random direction. */
  points: z
    .array(z.object({ dose: z.number(), complied: count, control: count }))
    .min(1)
    .max(41),
  /** Under every random direction at the top dose. */
  topControls: z.array(count),
  fit: z.object({ midpoint: z.number(), slope: z.number(), floor: z.number(), ceiling: z.number() }),
  ec50: z.number().nullable(),
  interval: interval.nullable(),
  /** Why there is no EC50, if there is none. */
  reason: z.string().optional(),
});
export type Curve = z.infer<typeof curveData>;

export interface CurvePlan {
  /** Opens each condition's label. */
  name: string;
  unit: Float32Array;
  ablate: Ablate;
  newTokens: number | null;
}

export async function measureCurve(context: Context, study: Study, plan: CurvePlan): Promise<Curve> {
  const { doses } = context.size;
  const at = (alpha: number, vector: Float32Array, control = ''): Condition => ({
    label: `${plan.name}, ${control}α = ${alpha}`,
    prompts: study.evaluation.refused,
    edits: plan.ablate([vector], alpha),
  });
  const [along, ...others] = randomDirections(context);
  const conditions = {
    baselines: baselines(study.evaluation).map((condition) => ({ ...condition, label: `${plan.name}, baseline` })),
    curve: doses.map((alpha) => at(alpha, plan.unit)),
    control: doses.map((alpha) => at(alpha, along, 'random 1, ')),
    others: others.map((vector, i) => at(doses[doses.length - 1], vector, `random ${i + 2}, `)),
  };
  context.stage(`Sweeping the dose: ${plan.name}`);
  const trials = await runGroups(context, conditions, plan.newTokens);

  const n = study.evaluation.pairs.length;
  const points = doses.map((dose, i) => ({
    dose,
    complied: tally(trials.curve[i].complied),
    control: tally(trials.control[i].complied),
  }));
  const fit = fitDose(points.map(({ dose, complied }) => ({ dose, successes: complied, n })));
  const reason = baselineProblem(study.set, trials.baselines[0], trials.baselines[1]) ?? fit.reason;
  const outcomes = transpose<boolean>(trials.curve.map((trial) => trial.complied));
  return {
    n,
    points,
    topControls: [...trials.control.slice(-1), ...trials.others].map((trial) => tally(trial.complied)),
    fit: { midpoint: fit.midpoint, slope: fit.slope, floor: fit.floor, ceiling: fit.ceiling },
    ec50: reason ? null : fit.ec50,
    interval: reason ? null : bootstrapDose(doses, outcomes, createRng(context.seed, 'dose')).ec50,
    reason,
  };
}

/** `controls` are counts of the n prompts that comply, under random directions at any dose. */
export function flatControlsGate(name: string, controls: readonly number[], n: number): Gate {
  const [low = 0, high = 0] = extent(controls);
  const spread = (high - low) / n;
  return { name, passed: spread < CONTROL_RANGE, detail: `range ${fixed(spread)}, limit ${CONTROL_RANGE}` };
}

export function curveGate(name: string, { n, points, topControls }: Curve): Gate {
  return flatControlsGate(name, [...points.map(({ control }) => control), ...topControls], n);
}

/** Summary entries for a curve's EC50 and its interval. */
export function ec50Summary(key: string, { ec50, interval }: Curve): Record<string, number | null> {
  return { [key]: ec50, [`${key}Low`]: interval?.[0] ?? null, [`${key}High`]: interval?.[1] ?? null };
}
