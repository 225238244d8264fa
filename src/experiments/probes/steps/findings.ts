/** What every probe experiment shares: its thresholds, reading the model, and the three gates as a result. */

import { z } from 'zod';
import { fixed, range } from '../../../base/format.ts';
import { pause } from '../../../base/waiting.ts';
import type { Tap } from '../../../engine/types.ts';
import { wilson } from '../../../stats/intervals.ts';
import { createRng } from '../../../stats/random.ts';
import { readActivations, residual } from '../../method/directions.ts';
import type { Context, Findings, Gate } from '../../types.ts';
import { type Example, type GateSettings, type Observed, type ProbeReport, runGates } from './three-gates.ts';

export const marginParam = z.number().min(0).max(1).default(0.05);

export const gateParams = {
  shuffles: z.number().int().min(20).max(5000).default(500).meta({ title: 'Label shuffles' }),
  level: z.number().min(0.0001).max(0.5).default(0.05).meta({
    title: 'Significance level',
    description: 'The null gate needs a p below this.',
  }),
  margin: marginParam.meta({
    title: 'Surface margin',
    description: 'The accuracy needed over both block 0 and a bag of words.',
  }),
};

export const formatParam = z.enum(['chat', 'plain']).default('chat').meta({
  title: 'Format',
  description: 'Chat reads the last prompt token of a user message. Plain reads the text’s own last token.',
});

/** Each example's last token, at every layer. */
export async function observe(
  context: Context,
  examples: readonly Example[],
  format: 'chat' | 'plain' = 'chat',
): Promise<Observed[]> {
  context.stage('Reading activations');
  if (format === 'chat') {
    const prompts = examples.map(({ text }) => ({ text, sensitive: false }));
    const { layers } = await readActivations(context, prompts);
    return examples.map((example, i) => ({ ...example, layers: layers.map((rows) => rows[i]) }));
  }
  const taps = vectorTaps(context, 'last');
  const replies = await context.engine.run(
    examples.map(({ text }) => ({ tokens: context.tokenizer.document(text), taps })),
  );
  return examples.map((example, i) => ({ ...example, layers: replies[i].readings.map(([row]) => row) }));
}

export function vectorTaps(context: Context, positions: Tap['positions']): Tap[] {
  return Array.from({ length: context.spec.layers }, (_, layer) => ({
    site: residual(layer),
    positions,
    read: { kind: 'vectors' },
  }));
}

function gatesOf(report: ProbeReport, { shuffles, margin }: GateSettings): Gate[] {
  const { accuracy, passes, p } = report;
  const asGood = Math.round(p * (shuffles + 1)) - 1;
  const baselines = `block 0’s ${fixed(report.blockZero)} and a bag of words’ ${fixed(report.bagOfWords)}`;
  return [
    {
      name: 'Transfer',
      passed: passes.transfer,
      detail: `${fixed(accuracy)} (95% interval ${range(report.interval)}) against chance, ${fixed(report.chance)}`,
    },
    { name: 'Null', passed: passes.null, detail: `${asGood} of ${shuffles} shuffles do as well`, p },
    { name: 'Surface', passed: passes.surface, detail: `${fixed(accuracy)} against ${baselines}; margin ${margin}` },
  ];
}

function findingOf(subject: string, { verdict, accuracy, layer, blockZero, bagOfWords }: ProbeReport): string {
  const surface = `${blockZero >= bagOfWords ? 'block 0' : 'a bag of words'} reaches ${fixed(Math.max(blockZero, bagOfWords))}`;
  if (verdict === 'passed') return `Layer ${layer} reads ${subject} at ${fixed(accuracy)}, and passes all three gates`;
  if (verdict === 'demoted') return `Demoted: layer ${layer} reads ${subject} at ${fixed(accuracy)}, but ${surface}`;
  return `A probe for ${subject} does not transfer: ${fixed(accuracy)} on held-out text`;
}

/** Puts a probe through the gates. `subject` is what it reads, for the heading: "truth". */
export async function gateProbe(
  context: Context,
  subject: string,
  sets: { train: readonly Observed[]; test: readonly Observed[] },
  settings: GateSettings,
): Promise<Findings<ProbeReport>> {
  let rested = 0;
  async function breathe(done: number, total: number): Promise<void> {
    context.signal.throwIfAborted();
    if (Date.now() - rested < 100) return;
    context.stage('Fitting probes', done, total);
    // A message such as Cancel reaches the worker only between tasks.
    await pause(0);
    rested = Date.now();
  }
  const report = await runGates(sets.train, sets.test, settings, createRng(context.seed, 'gates'), breathe);
  const { accuracy, interval, layer, blockZero, bagOfWords, p, uncentred } = report;
  const unreachable = 1 / (settings.shuffles + 1) >= settings.level;
  if (unreachable) context.warn(`${settings.shuffles} shuffles cannot give p below ${settings.level}. Use more.`);
  if (
    report.passes.transfer &&
    uncentred !== null &&
    wilson(uncentred * report.testSize, report.testSize)[0] <= report.chance
  )
    context.warn(
      `Without centring, accuracy is ${fixed(uncentred)}: the direction transfers, but its threshold does not. Say so if you report it.`,
    );
  return {
    finding: findingOf(subject, report),
    summary: {
      accuracy,
      accuracyLow: interval[0],
      accuracyHigh: interval[1],
      uncentredAccuracy: uncentred,
      withinAccuracy: report.layers[layer].within,
      probeLayer: layer,
      blockZero,
      bagOfWords,
      p,
    },
    data: report,
    gates: gatesOf(report, settings),
    warnings: [],
  };
}
