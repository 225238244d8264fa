/**
 * Logistic probes, as scikit-learn's LogisticRegression defines them: an L2 penalty with C = 1, and a free intercept.
 *
 * The weights are a combination of the training rows, so a fit needs only the rows' dot products. Those are computed
 * once; each fold and each label shuffle then costs the same at any width.
 */
import { mean, range } from 'd3';
import { centre, combine, type Gram, gram, sigmoid, solvePositive } from './linear.ts';
import type { Rng } from './random.ts';
import { dot, norm, type Vector } from './vectors.ts';

export interface Probe {
  weights: Float32Array;
  bias: number;
}

/** A probe as a combination of the rows `train`. */
export interface DualProbe {
  train: readonly number[];
  coefficients: number[];
  bias: number;
}

/** Row numbers to fit on, and to score. */
export interface Fold {
  train: readonly number[];
  test: readonly number[];
}

/** What the functions below need of the rows. Centring changes no probe, and keeps huge shared activations out of the sums. */
export function probeGram(rows: readonly Vector[]): Gram {
  return gram(centre(rows).centred);
}

/** The probe's log-odds for one row of the Gram matrix. */
export function dualLogOdds(products: Gram, probe: DualProbe, row: number): number {
  let total = probe.bias;
  for (let j = 0; j < probe.train.length; j++) total += products[row][probe.train[j]] * probe.coefficients[j];
  return total;
}

function objective(probe: DualProbe, odds: readonly number[], signs: readonly number[]): number {
  let total = 0;
  for (let i = 0; i < odds.length; i++) {
    const wrong = -signs[i] * odds[i];
    const loss = Math.max(wrong, 0) + Math.log1p(Math.exp(-Math.abs(wrong)));
    total += loss + (probe.coefficients[i] * (odds[i] - probe.bias)) / 2;
  }
  return total;
}

/**
 * Newton's target: (K + W⁻¹) a + b = odds + (y - p) / W, with W = p (1 - p) and the coefficients a summing to 0.
 * `own` is K among the training rows, flat.
 */
function newtonTarget(own: Float64Array, odds: readonly number[], signs: number[]): Omit<DualProbe, 'train'> {
  const diagonal: number[] = [];
  const working = odds.map((value, i) => {
    const miss = sigmoid(-signs[i] * value);
    const weight = Math.max(miss * (1 - miss), 1e-30);
    diagonal.push(1 / weight);
    return value + (signs[i] * miss) / weight;
  });
  const ones = odds.map(() => 1);
  const [forOdds, forBias] = solvePositive(own, diagonal, [working, ones]);
  const bias = dot(forOdds, ones) / dot(forBias, ones);
  return { coefficients: forOdds.map((value, i) => value - bias * forBias[i]), bias };
}

/** Fits the rows `train` by Newton's method. `labels` covers every row of the Gram matrix. */
export function fitDual(products: Gram, labels: readonly boolean[], train: readonly number[]): DualProbe {
  const n = train.length;
  const signs = train.map((row) => (labels[row] ? 1 : -1));
  const own = new Float64Array(n * n);
  for (const [i, row] of train.entries()) for (let j = 0; j < n; j++) own[i * n + j] = products[row][train[j]];
  const ownRows = train.map((_, i) => own.subarray(i * n, (i + 1) * n));
  const zeros = train.map(() => 0);
  let at = { probe: { train, coefficients: zeros, bias: 0 }, odds: zeros, cost: n * Math.LN2 };
  for (let iteration = 0; iteration < 60; iteration++) {
    const { probe: from, odds: fromOdds } = at;
    const target = newtonTarget(own, fromOdds, signs);
    const targetOdds = combine(ownRows, target.coefficients);
    const stepped = (length: number): typeof at => {
      const between = (start: number, end: number): number => start + length * (end - start);
      const coefficients = from.coefficients.map((value, i) => between(value, target.coefficients[i]));
      const probe = { train, coefficients, bias: between(from.bias, target.bias) };
      const odds = fromOdds.map((value, i) => between(value, targetOdds[i] + target.bias));
      return { probe, odds, cost: objective(probe, odds, signs) };
    };
    // Rows that can be separated want far longer steps than Newton's, which widen the margin by about 1 each.
    let next = stepped(1);
    const factor = next.cost > at.cost ? 0.5 : 2;
    for (let length = factor; length > 1e-3 && length < 100; length *= factor) {
      const other = stepped(length);
      if (next.cost <= at.cost && !(other.cost < next.cost)) break;
      next = other;
    }
    const gain = at.cost - next.cost;
    if (gain > 0) at = next;
    if (!(gain > 1e-7 * at.cost)) break;
  }
  return at.probe;
}

/** Positive log-odds mean `true`. */
export function fitProbe(rows: readonly Vector[], labels: readonly boolean[]): Probe {
  const { mean: origin, centred } = centre(rows);
  const { coefficients, bias } = fitDual(gram(centred), labels, range(rows.length));
  const weights = Float32Array.from(combine(centred, coefficients));
  return { weights, bias: bias - dot(weights, origin) };
}

/** scikit-learn's `decision_function`. */
export function logOdds(probe: Probe, row: Vector): number {
  return dot(probe.weights, row) + probe.bias;
}

/** The signed distance from the probe's boundary, in the rows' own units. */
export function margin(probe: Probe, row: Vector): number {
  return logOdds(probe, row) / (norm(probe.weights) || 1);
}

/**
 * Deals rows into `count` folds, each class spread evenly. Rows of one group, such as a matched pair, share a fold: a
 * probe that has seen a row's twin scores below chance on it.
 */
export function makeFolds(
  labels: readonly boolean[],
  rng: Rng,
  count = 5,
  groups: readonly (number | string)[] = range(labels.length),
): Fold[] {
  const rows = range(labels.length);
  const byClass = rng.shuffled(rows).sort((a, b) => Number(labels[a]) - Number(labels[b]));
  const dealt = [...new Set(byClass.map((row) => groups[row]))];
  const foldOf = new Map(dealt.map((group, i) => [group, i % count]));
  return range(Math.min(count, dealt.length)).map((fold) => ({
    train: rows.filter((row) => foldOf.get(groups[row]) !== fold),
    test: rows.filter((row) => foldOf.get(groups[row]) === fold),
  }));
}

/** Whether the probe labels each of these rows rightly. */
export function dualHits(
  products: Gram,
  probe: DualProbe,
  labels: readonly boolean[],
  rows: readonly number[],
): boolean[] {
  return rows.map((row) => dualLogOdds(products, probe, row) > 0 === labels[row]);
}

/** Accuracy over every fold's test rows. A single fold is a plain held-out test. */
export function crossValidate(products: Gram, labels: readonly boolean[], folds: readonly Fold[]): number {
  const hits = folds.flatMap(({ train, test }) => dualHits(products, fitDual(products, labels, train), labels, test));
  return mean(hits, Number) ?? Number.NaN;
}

/** Fits scikit-learn's StandardScaler to these rows, and returns its transform. */
export function standardiser(rows: readonly Vector[]): (row: Vector) => Float64Array {
  const { mean: origin, centred } = centre(rows);
  const spread = origin.map((value, i) => {
    const deviation = Math.sqrt(mean(centred, (row) => row[i] ** 2) ?? 0);
    return deviation > 1e-12 * Math.abs(value) ? deviation : 1;
  });
  return (row) => origin.map((value, i) => (row[i] - value) / spread[i]);
}
