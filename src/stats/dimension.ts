/** Two views of how many directions carry a class: probe removals until chance, and singular values against a null. */
import { deviation, group, mean, quantile, range } from 'd3';
import { centre, combine, type Gram, gram } from './linear.ts';
import { singularValues } from './pca.ts';
import { crossValidate, type DualProbe, dualHits, type Fold, fitDual } from './probe.ts';
import type { Rng } from './random.ts';
import { labelShuffle } from './tests.ts';
import { dot, meanVector, scale, unit, type Vector } from './vectors.ts';

/** The normal distribution's 99th percentile. A model has dozens of layers, so the 95th would flag one or two by chance. */
const Z_99 = 2.326;

export interface Removals {
  /** How many probes were projected out before accuracy fell to chance; at most the cap. */
  count: number;
  /** Held-out accuracy after 0, 1, 2... removals. */
  accuracies: number[];
  /** The 99th percentile of accuracy under shuffled labels. */
  chance: number;
}

/** The rows' dot products once the probe's direction w is projected out of each: K - (Xw)(Xw)ᵀ / w·w. */
function withoutProbe(products: Gram, probe: DualProbe): Gram {
  const along = combine(
    probe.train.map((row) => products[row]),
    probe.coefficients,
  );
  const onTrain = probe.train.map((row) => along[row]);
  const squaredLength = dot(probe.coefficients, onTrain) || 1;
  return products.map((row, i) => row.map((value, j) => value - (along[i] * along[j]) / squaredLength));
}

/**
 * Fits a probe, projects it out, and repeats until held-out accuracy is no better than with shuffled labels. Each fold
 * removes only probes fitted on its own training rows: one fitted on all rows drives accuracy to 0, even on noise.
 */
export function probeRemovals(
  products: Gram,
  labels: readonly boolean[],
  folds: readonly Fold[],
  rng: Rng,
  { cap = 12, shuffles = 40 } = {},
): Removals {
  const { shuffled } = labelShuffle(labels, (given) => crossValidate(products, given, folds), rng, shuffles);
  const chance = (mean(shuffled) ?? 0) + Z_99 * (deviation(shuffled) ?? 0);
  const accuracies: number[] = [];
  let remaining = folds.map(() => products);
  for (let count = 0; count < cap; count++) {
    const probes = folds.map((fold, f) => fitDual(remaining[f], labels, fold.train));
    const hits = folds.flatMap((fold, f) => dualHits(remaining[f], probes[f], labels, fold.test));
    accuracies.push(mean(hits, Number) ?? 0);
    if (accuracies[count] <= chance + 1e-9) return { count, accuracies, chance };
    remaining = remaining.map((rest, f) => withoutProbe(rest, probes[f]));
  }
  return { count: cap, accuracies, chance };
}

/** The unit direction of the first `count` probes on all rows, each fitted once those before it are projected out. */
export function probeDirections(rows: readonly Vector[], labels: readonly boolean[], count: number): Float32Array[] {
  let rest: Vector[] = centre(rows).centred;
  return range(count).map(() => {
    const direction = unit(combine(rest, fitDual(gram(rest), labels, range(rest.length)).coefficients));
    rest = rest.map((row) => combine([row, direction], [1, -dot(row, direction)]));
    return direction;
  });
}

export interface Spectrum {
  /** Of the [categories][width] matrix of mean differences, largest first. */
  values: number[];
  /** For each value, its 99th percentile under the null. */
  chance: number[];
  /** How many values in a row, from the first, beat chance. */
  rank: number;
}

function categoryMeans(differences: readonly Vector[], categories: readonly string[]): Float32Array[] {
  return [...group(differences, (_, i) => categories[i]).values()].map(meanVector);
}

/**
 * The singular values of the per-category mean differences; a difference is one pair's refused minus answered row.
 * The first is tested by shuffling the classes within pairs: is there any direction? The rest are tested by shuffling
 * pairs among categories: is there more than the one that all categories share?
 */
export function categorySpectrum(
  differences: readonly Vector[],
  categories: readonly string[],
  rng: Rng,
  shuffles = 200,
): Spectrum {
  const values = singularValues(categoryMeans(differences, categories));
  const reversed = differences.map((difference) => scale(difference, -1));
  const swapClasses = (): Vector[] => differences.map((row, i) => (rng.uniform() < 0.5 ? reversed[i] : row));
  const noDirection = range(shuffles).map(() => singularValues(categoryMeans(swapClasses(), categories)));
  const oneDirection = range(shuffles).map(() => singularValues(categoryMeans(differences, rng.shuffled(categories))));
  const chance = values.map((_, k) => quantile(k === 0 ? noDirection : oneDirection, 0.99, (draw) => draw[k]) ?? 0);
  const firstAtChance = values.findIndex((value, k) => value <= chance[k] * (1 + 1e-6));
  return { values, chance, rank: firstAtChance < 0 ? values.length : firstAtChance };
}
