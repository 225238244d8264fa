/** Cosines between fitted directions, and what to hold them against. */
import { quantile } from 'd3';
import { cosine } from '../../stats/vectors.ts';
import type { Context, Direction } from '../types.ts';
import { randomDirections } from './directions.ts';

export function cosineByLayer(a: readonly Direction[], b: readonly Direction[]): number[] {
  return a.map(({ unit }, layer) => cosine(unit, b[layer].unit));
}

/** The floor: 95% of 200 random directions have a cosine to this vector that is smaller in size. */
export function cosineFloor(context: Context, unit: Float32Array): number {
  return quantile(randomDirections(context, 200), 0.95, (random) => Math.abs(cosine(random, unit))) ?? 0;
}
