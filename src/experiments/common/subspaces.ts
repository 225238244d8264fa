import { range } from 'd3';
import { createRng } from '../../stats/random.ts';
import { randomUnit } from '../../stats/vectors.ts';
import type { Context } from '../types.ts';
import { randomDirections } from './directions.ts';

/** One random subspace for each control. Each starts with that control's direction, so rank 1 shares its replies. */
export function randomSubspaces(context: Context, rank: number): Float32Array[][] {
  return randomDirections(context).map((first, i) => {
    const rng = createRng(context.seed, 'subspace', i);
    return [first, ...range(rank - 1).map(() => randomUnit(context.spec.width, rng))];
  });
}
