import { range, sort } from 'd3';
import type { Processor } from '../compute/processor.ts';
import { norm, unit } from '../stats/vectors.ts';
import { encode, residual } from './encode.ts';
import { rowOf } from './state.ts';
import type { Sae, TrainerState } from './types.ts';

/**
 * Restarts the features that have not fired, each on what is left unexplained of one of the worst-fitted rows of
 * `sample`. `sae` holds the state's weights. Changes `state`, and gives the number restarted.
 */
export async function reviveDead(
  processor: Processor,
  state: TrainerState,
  sae: Sae,
  sample: readonly Float32Array[],
): Promise<number> {
  const dead = range(sae.features).filter((feature) => state.fired[feature] === 0);
  if (dead.length === 0) return 0;

  const codes = await encode(processor, sae, sample);
  const rests = sample.map((row, i) => residual(sae, row, codes[i])).filter((rest) => norm(rest) > 0);
  const worst = sort(rests, (rest) => -norm(rest)).slice(0, dead.length);
  worst.forEach((rest, i) => {
    const feature = dead[i];
    for (const name of ['encoder', 'decoder'] as const) {
      rowOf(state.weights[name], feature, sae.width).set(unit(rest));
      for (const moment of [state.momentum, state.variance]) rowOf(moment[name], feature, sae.width).fill(0);
    }
    for (const part of [state.weights, state.momentum, state.variance]) part.encoderBias[feature] = 0;
  });
  return worst.length;
}
