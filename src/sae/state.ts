import type { Rng } from '../stats/random.ts';
import { randomUnit } from '../stats/vectors.ts';
import { type SaeTensors, TENSORS, type TensorName, type TrainerShape, type TrainerState } from './types.ts';

type Size = Pick<TrainerShape, 'width' | 'features'>;

/** A view of one row of a row-major matrix. */
export function rowOf(matrix: Float32Array, row: number, width: number): Float32Array {
  return matrix.subarray(row * width, (row + 1) * width);
}

/** The kernels read 8 columns at a time. Columns of zeros stay zero through training, and change nothing. */
export function paddedWidth(width: number): number {
  return 8 * Math.ceil(width / 8);
}

/** A matrix with its rows cut, or padded with zeros, to another width. */
export function resizeRows(matrix: Float32Array, from: number, to: number): Float32Array {
  if (from === to) return matrix;
  const rows = matrix.length / from;
  const resized = new Float32Array(rows * to);
  for (let row = 0; row < rows; row++) resized.set(rowOf(matrix, row, from).subarray(0, to), row * to);
  return resized;
}

export function eachTensor<T>(make: (name: TensorName) => T): Record<TensorName, T> {
  return Object.fromEntries(TENSORS.map((name) => [name, make(name)])) as Record<TensorName, T>;
}

export function tensorLengths({ width, features }: Size): Record<TensorName, number> {
  return { encoder: features * width, encoderBias: features, decoder: features * width, decoderBias: width };
}

function zeros(size: Size): SaeTensors {
  return eachTensor((name) => new Float32Array(tensorLengths(size)[name]));
}

/** Random unit decoder rows in the first `columns` columns, each read by an encoder row equal to it. */
export function randomWeights(size: Size, columns: number, rng: Rng): SaeTensors {
  const weights = zeros(size);
  for (let feature = 0; feature < size.features; feature++) {
    weights.decoder.set(randomUnit(columns, rng), feature * size.width);
  }
  weights.encoder.set(weights.decoder);
  return weights;
}

export function startingState(size: Size, weights: SaeTensors): TrainerState {
  return { step: 0, weights, momentum: zeros(size), variance: zeros(size), fired: new Uint32Array(size.features) };
}
