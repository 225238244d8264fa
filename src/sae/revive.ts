import { range, sort } from 'd3';
import type { Processor } from '../compute/processor.ts';
import { norm, scale, subtract, unit } from '../stats/vectors.ts';
import { encode, residual } from './encode.ts';
import type { Sae, TrainerState } from './types.ts';

/**
 * Gives each feature that has not fired one of the worst-fitted rows of `sample`: it will write what that row's
 * reconstruction lacks. It reads the row itself, and scores at most twice the cutoff there, so that it takes few
 * places from the features that fit other rows. `sae` holds the state's weights.
 * Changes `state`, and gives the number restarted.
 */
export async function reviveDead(
  processor: Processor,
  state: TrainerState,
  sae: Sae,
  sample: readonly Float32Array[],
): Promise<number> {
  const dead = range(sae.features).filter((feature) => state.fired[feature] === 0);
  if (dead.length === 0) return 0;

  const [cutoff] = sae.threshold;
  const codes = await encode(processor, sae, sample);
  const misfits = sample
    .map((row, i) => ({ centred: subtract(row, sae.decoderBias), rest: residual(sae, row, codes[i]) }))
    .filter(({ rest }) => norm(rest) > cutoff);
  const worst = sort(misfits, ({ rest }) => -norm(rest)).slice(0, dead.length);

  for (const [i, { centred, rest }] of worst.entries()) {
    const score = cutoff > 0 ? Math.min(norm(rest), 2 * cutoff) : norm(rest);
    state.weights.encoder.set(scale(centred, score / norm(centred) ** 2), dead[i] * sae.width);
    state.weights.encoderBias[dead[i]] = 0;
    state.weights.decoder.set(unit(rest), dead[i] * sae.width);
  }
  return worst.length;
}
