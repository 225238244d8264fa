import { range } from 'd3';
import { pause } from '../base/waiting.ts';
import type { Processor } from '../compute/processor.ts';
import { combine } from '../stats/linear.ts';
import { subtract, unit } from '../stats/vectors.ts';
import { openProjector } from './open.ts';
import { rowOf } from './state.ts';
import type { Code, Sae } from './types.ts';

const MOST_ROWS = 512;
/** A batch's scores take at most 64 MiB. */
const MOST_SCORES = 2 ** 24;

function keep({ encoderBias, threshold, rowLimit }: Sae, products: Float32Array): Code {
  const score = (feature: number): number => products[feature] + encoderBias[feature];
  let features: number[] = [];
  for (let feature = 0; feature < products.length; feature++) {
    if (score(feature) > threshold[feature]) features.push(feature);
  }
  if (rowLimit !== undefined) features = features.sort((a, b) => score(b) - score(a)).slice(0, rowLimit);
  return { features, values: features.map(score) };
}

/** Each row's code, by the inference threshold: no row depends on the others. */
export type Encode = (rows: readonly Float32Array[]) => Promise<Code[]>;

/** For several uses of an autoencoder, whose encoder is placed once. */
export async function withEncoder<T>(
  processor: Processor,
  sae: Sae,
  use: (encode: Encode) => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  const projector = await openProjector(processor, sae);
  const atOnce = Math.min(MOST_ROWS, Math.ceil(MOST_SCORES / sae.features));
  try {
    return await use(async (rows) => {
      const codes: Code[] = [];
      for (const start of range(0, rows.length, atOnce)) {
        signal?.throwIfAborted();
        const count = Math.min(atOnce, rows.length - start);
        const centred = new Float32Array(count * sae.width);
        for (const i of range(count)) centred.set(subtract(rows[start + i], sae.decoderBias), i * sae.width);
        for (const products of await projector.project(centred)) codes.push(keep(sae, products));
        // Lets a worker hear Cancel.
        await pause(0);
      }
      return codes;
    });
  } finally {
    await projector.close();
  }
}

export function encode(
  processor: Processor,
  sae: Sae,
  rows: readonly Float32Array[],
  signal?: AbortSignal,
): Promise<Code[]> {
  return withEncoder(processor, sae, (encodeRows) => encodeRows(rows), signal);
}

/** What the code leaves unexplained: the row less its reconstruction. */
export function residual({ decoder, decoderBias, width }: Sae, row: Float32Array, code: Code): Float32Array {
  const rest = subtract(row, decoderBias);
  const written = code.features.map((feature) => rowOf(decoder, feature, width));
  return written.length > 0 ? subtract(rest, combine(written, code.values)) : rest;
}

/** The unit vector that a feature writes. */
export function featureDirection(sae: Sae, feature: number): Float32Array {
  return unit(rowOf(sae.decoder, feature, sae.width));
}
