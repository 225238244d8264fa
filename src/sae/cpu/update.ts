/** The sparse part of a step: its cost follows the scores kept, apart from one pass of Adam over the weights. */
import type { AdamStep } from '../adam.ts';
import { eachTensor, tensorLengths } from '../state.ts';
import { type SaeTensors, STATE_PARTS, type StatePart, TENSORS, type TensorName, type TrainerShape } from '../types.ts';
import { openRowMemory, paddedBytes, type RowKernels } from './rows.ts';
import { groupByFeature, type Selection } from './select.ts';

export interface Workspace extends Record<StatePart, SaeTensors> {
  shape: TrainerShape;
  kernels: RowKernels;
  /** `[batch][width]`: each row less the decoder's bias. */
  centred: Float32Array;
  /** `[batch][width]`: each reconstruction less its row. */
  errors: Float32Array;
  /** Whole for the biases, and one row at a time for the matrices. Adam clears what it uses. */
  gradients: SaeTensors;
}

export async function openWorkspace(shape: TrainerShape): Promise<Workspace> {
  const { width, batch } = shape;
  const lengths: Record<string, number> = { centred: batch * width, errors: batch * width };
  for (const name of TENSORS) {
    for (const part of STATE_PARTS) lengths[`${part}.${name}`] = tensorLengths(shape)[name];
    lengths[`gradients.${name}`] = name === 'encoderBias' ? shape.features : width;
  }
  const { kernels, arrays } = await openRowMemory(lengths);
  const tensors = (part: string): SaeTensors => eachTensor((name) => arrays[`${part}.${name}`]);
  return {
    shape,
    kernels,
    centred: arrays.centred,
    errors: arrays.errors,
    weights: tensors('weights'),
    momentum: tensors('momentum'),
    variance: tensors('variance'),
    gradients: tensors('gradients'),
  };
}

export function gather({ shape, kernels, centred, weights }: Workspace, data: Float32Array, batch: Uint32Array): void {
  const { width } = shape;
  const size = 4 * width;
  batch.forEach((source, row) => {
    centred.set(data.subarray(source * width, (source + 1) * width), row * width);
    kernels.add(centred.byteOffset + row * size, weights.decoderBias.byteOffset, -1, size);
  });
}

/** Fills `errors`, and gives the loss. */
export function reconstruct({ shape, kernels, centred, errors, weights }: Workspace, kept: Selection): number {
  const size = 4 * shape.width;
  errors.fill(0);
  let squares = 0;
  let entry = 0;
  for (let row = 0; row < shape.batch; row++) {
    const error = errors.byteOffset + row * size;
    for (; kept.rows[entry] === row; entry++) {
      kernels.add(error, weights.decoder.byteOffset + kept.features[entry] * size, kept.values[entry], size);
    }
    kernels.add(error, centred.byteOffset + row * size, -1, size);
    squares += kernels.dot(error, error, size);
  }
  return squares / errors.length;
}

/** Adam on one row of a matrix, or on a whole bias. */
function descend(space: Workspace, name: TensorName, row: number, { rate, epsilon }: AdamStep): void {
  const size = paddedBytes(space.gradients[name].length);
  const at = (part: StatePart): number => space[part][name].byteOffset + row * size;
  space.kernels.adam(
    at('weights'),
    at('momentum'),
    at('variance'),
    space.gradients[name].byteOffset,
    rate,
    epsilon,
    size,
  );
}

/** Takes each feature's gradient and its Adam step together, while its rows are in the processor's cache. */
export function update(space: Workspace, kept: Selection, step: AdamStep): void {
  const { shape, centred, errors, weights, gradients } = space;
  const { add, dot } = space.kernels;
  const size = 4 * shape.width;
  // The loss's derivative by an error is this multiple of the error.
  const slope = 2 / errors.length;
  const { starts, order } = groupByFeature(kept.features, shape.features);

  for (let feature = 0; feature < shape.features; feature++) {
    const decoder = weights.decoder.byteOffset + feature * size;
    let biasGradient = 0;
    let alongDecoder = 0;
    for (let i = starts[feature]; i < starts[feature + 1]; i++) {
      const row = kept.rows[order[i]] * size;
      const code = kept.values[order[i]];
      const codeGradient = slope * dot(errors.byteOffset + row, decoder, size);
      add(gradients.decoder.byteOffset, errors.byteOffset + row, slope * code, size);
      add(gradients.encoder.byteOffset, centred.byteOffset + row, codeGradient, size);
      biasGradient += codeGradient;
      alongDecoder += code * codeGradient;
    }
    gradients.encoderBias[feature] = biasGradient;
    add(gradients.decoder.byteOffset, decoder, -alongDecoder, size);
    add(gradients.decoderBias.byteOffset, weights.encoder.byteOffset + feature * size, -biasGradient, size);

    descend(space, 'encoder', feature, step);
    descend(space, 'decoder', feature, step);
    add(decoder, decoder, 1 / Math.sqrt(dot(decoder, decoder, size)) - 1, size);
  }

  for (let row = 0; row < shape.batch; row++) {
    add(gradients.decoderBias.byteOffset, errors.byteOffset + row * size, slope, size);
  }
  descend(space, 'encoderBias', 0, step);
  descend(space, 'decoderBias', 0, step);
}
