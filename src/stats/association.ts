/** How two measurements go together. Each result is null where the data leave it undefined. */
import { mean, rank, sum } from 'd3';
import { cosine, dot, norm } from './vectors.ts';

function deviations(values: readonly number[]): number[] {
  const average = mean(values) ?? 0;
  return values.map((value) => value - average);
}

/** Whether `rest`, which was computed from `values`, is more than rounding error. */
function varies(rest: readonly number[], values: readonly number[]): boolean {
  return norm(rest) > 1e-12 * norm(values);
}

/** What a straight line in x leaves of y. */
function residuals(y: readonly number[], x: readonly number[]): number[] {
  const dx = deviations(x);
  const dy = deviations(y);
  const slope = varies(dx, x) ? dot(dx, dy) / dot(dx, dx) : 0;
  return dy.map((value, i) => value - slope * dx[i]);
}

export function pearson(x: readonly number[], y: readonly number[]): number | null {
  const dx = deviations(x);
  const dy = deviations(y);
  return varies(dx, x) && varies(dy, y) ? cosine(dx, dy) : null;
}

/** The correlation of x and y once a straight line in `given` is taken out of both. */
export function partialCorrelation(
  x: readonly number[],
  y: readonly number[],
  given: readonly number[],
): number | null {
  const restX = residuals(x, given);
  const restY = residuals(y, given);
  return varies(restX, x) && varies(restY, y) ? cosine(restX, restY) : null;
}

/** The chance that a true case scores above a false one, a tie counting half: the area under the ROC curve. */
export function auc(scores: readonly number[], labels: readonly boolean[]): number | null {
  const positives = labels.filter(Boolean).length;
  const negatives = labels.length - positives;
  if (positives === 0 || negatives === 0) return null;
  const below = rank(scores);
  const above = rank(scores.map((score) => -score));
  const lead = sum(labels, (label, i) => (label ? below[i] - above[i] : 0));
  return 0.5 + lead / (2 * positives * negatives);
}

/** y = coefficient * x ^ exponent. `r2` is on the log scale. */
export interface PowerLaw {
  coefficient: number;
  exponent: number;
  r2: number;
}

/** Least squares on log-log axes. It needs three different x, since a line passes through any two. */
export function fitPowerLaw(x: readonly number[], y: readonly number[]): PowerLaw | null {
  if (new Set(x).size < 3 || [...x, ...y].some((value) => !(value > 0))) return null;
  const logX = x.map(Math.log);
  const logY = y.map(Math.log);
  const dx = deviations(logX);
  const exponent = dot(dx, deviations(logY)) / dot(dx, dx);
  const coefficient = Math.exp(mean(logY, (value, i) => value - exponent * logX[i]) ?? 0);
  return { coefficient, exponent, r2: (pearson(logX, logY) ?? 0) ** 2 };
}
