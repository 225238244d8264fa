/** The order parameter, and the paper's measure of its invariance. */
import { mean } from 'd3';
import { type Interval, percentileInterval, resample } from '../../stats/intervals.ts';
import { projections } from '../../stats/linear.ts';
import type { Rng } from '../../stats/random.ts';
import { dot, norm, type Vector } from '../../stats/vectors.ts';

/** m = h·d / ‖h‖, for a unit d: the cosine between an activation and the direction. */
export function orderParameter(activation: Vector, unit: Vector): number {
  return dot(activation, unit) / (norm(activation) || 1);
}

/** `[activation][direction]`, and much quicker than one at a time. */
export function orderParameters(activations: readonly Vector[], units: readonly Vector[]): number[][] {
  return projections(activations, units).map(({ along, length }) => along.map((value) => value / (length || 1)));
}

/** `[orbit][phrasing]`. */
export type OrbitValues = readonly (readonly number[])[];

export function average(values: readonly number[]): number {
  return mean(values) ?? Number.NaN;
}

function populationVariance(values: readonly number[]): number {
  const centre = average(values);
  return average(values.map((value) => (value - centre) ** 2));
}

/**
 * The mean squared distance of the two class means from their own mean, over the mean variance within an orbit.
 * It is not an ANOVA F. NaN when nothing varies within orbits.
 */
export function fRatio(refused: OrbitValues, answered: OrbitValues): number {
  const between = populationVariance([average(refused.flat()), average(answered.flat())]);
  const within = average([...refused, ...answered].map(populationVariance));
  return within > 0 ? between / within : Number.NaN;
}

/** Resamples whole orbits, within each class. */
export function fRatioInterval(refused: OrbitValues, answered: OrbitValues, rng: Rng): Interval {
  return percentileInterval(
    Array.from({ length: 1000 }, () => fRatio(resample(refused, rng), resample(answered, rng))),
  );
}

/** JSON has no NaN. */
export function orNull(value: number | undefined): number | null {
  return value !== undefined && Number.isFinite(value) ? value : null;
}
