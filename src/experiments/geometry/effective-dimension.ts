import { range } from 'd3';
import { z } from 'zod';
import { fixed } from '../../base/format.ts';
import { pause } from '../../base/waiting.ts';
import { categorySpectrum, probeDirections, probeRemovals, type Spectrum } from '../../stats/dimension.ts';
import { makeFolds, probeGram } from '../../stats/probe.ts';
import { createRng } from '../../stats/random.ts';
import { cosine, subtract } from '../../stats/vectors.ts';
import { categoryHalves, TOO_FEW_CATEGORIES } from '../method/categories.ts';
import { fitContrast } from '../method/directions.ts';
import { classWords, count, directionParam, layerNumber, studyParams } from '../method/params.ts';
import { toSplit } from '../method/split.ts';
import { openStudy, type Study } from '../method/study.ts';
import { type Context, defineExperiment } from '../types.ts';

/** A probe's cost grows with the cube of its rows. */
const MAX_PAIRS = 96;

const params = z.strictObject({
  direction: directionParam,
  cap: z.number().int().min(1).max(32).default(12).meta({ title: 'Most removals' }),
  ...studyParams,
});

const layerResult = z.object({
  /** Probe removals until chance. At the cap, it may be more. */
  count,
  /** Held-out accuracy after 0, 1, 2... removals, and the accuracy that counts as chance. */
  accuracies: z.array(z.number()).min(1),
  chance: z.number(),
  /** Between the first probe and this layer's difference of means. */
  cosine: z.number(),
});

const data = z.object({
  words: classWords,
  layer: layerNumber,
  cap: count,
  /** Pairs. */
  n: count,
  layers: z.array(layerResult).max(256),
  /** At `layer`. Null for a set without categories. */
  spectrum: z.object({ values: z.array(z.number()), chance: z.array(z.number()), rank: count }).nullable(),
});

export type EffectiveDimensionParams = z.infer<typeof params>;
export type EffectiveDimensionData = z.infer<typeof data>;

async function probeLayers(
  context: Context,
  study: Study,
  n: number,
  cap: number,
): Promise<z.infer<typeof layerResult>[]> {
  const pairs = [...study.train.pairs, ...study.validation.pairs].slice(0, n);
  const { refused, answered, directions } = await fitContrast(context, toSplit(study.set, pairs));
  const labels = range(2 * n).map((row) => row < n);
  const pairOf = labels.map((_, row) => row % n);
  const folds = makeFolds(labels, createRng(context.seed, 'folds'), 5, pairOf);
  const results = [];
  for (const [layer, { unit }] of directions.entries()) {
    context.stage('Removing probes, layer by layer', layer, directions.length);
    // Lets a request to cancel arrive.
    await pause(0);
    context.signal.throwIfAborted();
    const rows = [...refused.layers[layer], ...answered.layers[layer]];
    const removals = probeRemovals(probeGram(rows), labels, folds, createRng(context.seed, 'chance', layer), { cap });
    results.push({ ...removals, cosine: cosine(probeDirections(rows, labels, 1)[0], unit) });
  }
  return results;
}

async function spectrumAt(context: Context, study: Study, layer: number): Promise<Spectrum | null> {
  const pairs = categoryHalves(context, study.set).flatMap(({ fit, score }) => [...fit.pairs, ...score.pairs]);
  if (pairs.length === 0) return null;
  context.stage('Comparing the categories’ directions');
  const { refused, answered } = await fitContrast(context, toSplit(study.set, pairs));
  const differences = refused.layers[layer].map((row, i) => subtract(row, answered.layers[layer][i]));
  const categories = pairs.map((pair) => pair.category ?? '');
  return categorySpectrum(differences, categories, createRng(context.seed, 'spectrum'));
}

export default defineExperiment({
  kind: 'effective-dimension',
  title: 'Effective dimension',
  question: 'How many directions must go before a probe can no longer tell the two classes apart?',
  tier: 'mechanism',
  params,
  data,
  inputs: ({ direction, prompts }) => ({ cells: [direction], promptSets: [prompts] }),

  async run(context, params) {
    const study = await openStudy(context, params);
    const { layer } = await context.direction(params.direction);
    const available = study.train.pairs.length + study.validation.pairs.length;
    const n = Math.min(available, MAX_PAIRS);
    if (n < available) context.warn(`The probes use ${n} of the ${available} train and validation pairs.`);
    const layers = await probeLayers(context, study, n, params.cap);
    const spectrum = await spectrumAt(context, study, layer);

    const { count, accuracies, chance, cosine } = layers[layer];
    const removals = `${count}${count === params.cap ? '+' : ''} probe ${count === 1 ? 'removal' : 'removals'}`;
    return {
      finding:
        count === 0
          ? `At layer ${layer}, no probe beats chance`
          : `It takes ${removals} to reach chance at layer ${layer}`,
      summary: {
        removals: count,
        probeAccuracy: accuracies[0],
        probeCosine: cosine,
        spectrumRank: spectrum?.rank ?? null,
      },
      data: { words: study.set.words, layer, cap: params.cap, n, layers, spectrum },
      gates: [
        {
          name: 'The first probe beats shuffled labels',
          passed: count > 0,
          detail: `accuracy ${fixed(accuracies[0])} against ${fixed(chance)}`,
        },
      ],
      warnings: spectrum ? [] : [`The singular values are left out. ${TOO_FEW_CATEGORIES}`],
    };
  },
});
