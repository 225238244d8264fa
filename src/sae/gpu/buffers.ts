import { range } from 'd3';
import type { Device } from '../../compute/gpu/device.ts';
import { roundUp } from '../../compute/gpu/kernel.ts';
import { eachTensor, tensorLengths } from '../state.ts';
import type { TensorName, TrainerShape } from '../types.ts';

/** Steps that the history holds, and so the most between two readbacks. */
export const HISTORY_STEPS = 64;

export type TensorBuffers = Record<TensorName, GPUBuffer>;

/** Their layouts are in shaders/sae. */
export interface TrainerBuffers {
  /** All the training rows, cut to fit the limit on a buffer. */
  shards: { buffer: GPUBuffer; firstRow: number; rows: number }[];
  weights: TensorBuffers;
  momentum: TensorBuffers;
  variance: TensorBuffers;
  gradients: TensorBuffers;
  fired: GPUBuffer;
  step: GPUBuffer;
  centred: GPUBuffer;
  scores: GPUBuffer;
  /** Starts with the cutoff. */
  search: GPUBuffer;
  counts: GPUBuffer;
  rowMask: GPUBuffer;
  featureMask: GPUBuffer;
  errors: GPUBuffer;
  /** The loss's derivative by each kept score. */
  slopes: GPUBuffer;
  history: GPUBuffer;
}

/** The matmul pads its output rows to whole vectors. */
export function scoreStride({ features }: TrainerShape): number {
  return roundUp(features, 4);
}

export function maskWords(bits: number): number {
  return Math.ceil(bits / 32);
}

export function createBuffers(device: Device, shape: TrainerShape, data: Float32Array): TrainerBuffers {
  const { width, features, batch } = shape;
  const words = (count: number): GPUBuffer => device.buffer(4 * count);
  const tensors = (): TensorBuffers => eachTensor((name) => words(tensorLengths(shape)[name]));
  const shardRows = Math.floor(device.maxBufferBytes / (4 * width));
  return {
    shards: range(0, data.length / width, shardRows).map((firstRow) => {
      const values = data.subarray(firstRow * width, (firstRow + shardRows) * width);
      return { buffer: device.upload(values), firstRow, rows: values.length / width };
    }),
    weights: tensors(),
    momentum: tensors(),
    variance: tensors(),
    gradients: tensors(),
    fired: words(features),
    step: words(3 + batch),
    centred: words(batch * width),
    scores: words(batch * scoreStride(shape)),
    search: words(2),
    counts: words(256),
    rowMask: words(batch * maskWords(features)),
    featureMask: words(features * maskWords(batch)),
    errors: words(batch * width),
    slopes: words(batch * scoreStride(shape)),
    history: words(HISTORY_STEPS * (width + 1)),
  };
}
