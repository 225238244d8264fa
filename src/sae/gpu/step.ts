/** One training step as a list of dispatches. Nothing in it is read back, and only the `step` buffer changes. */
import adam from '../../../shaders/sae/adam.wgsl?raw';
import codeGradients from '../../../shaders/sae/code-gradients.wgsl?raw';
import common from '../../../shaders/sae/common.wgsl?raw';
import decode from '../../../shaders/sae/decode.wgsl?raw';
import decoderBias from '../../../shaders/sae/decoder-bias.wgsl?raw';
import encoderBias from '../../../shaders/sae/encoder-bias.wgsl?raw';
import gather from '../../../shaders/sae/gather.wgsl?raw';
import histogram from '../../../shaders/sae/histogram.wgsl?raw';
import mask from '../../../shaders/sae/mask.wgsl?raw';
import matrixGradients from '../../../shaders/sae/matrix-gradients.wgsl?raw';
import narrow from '../../../shaders/sae/narrow.wgsl?raw';
import normalise from '../../../shaders/sae/normalise.wgsl?raw';
import score from '../../../shaders/sae/score.wgsl?raw';
import total from '../../../shaders/sae/total.wgsl?raw';
import type { Dispatch } from '../../compute/gpu/commands.ts';
import type { Device } from '../../compute/gpu/device.ts';
import { kernel } from '../../compute/gpu/kernel.ts';
import { matmul } from '../../compute/gpu/matmul.ts';
import { floatMatrix } from '../../compute/gpu/matrix.ts';
import { TENSORS, type TrainerShape } from '../types.ts';
import { maskWords, scoreStride, type TrainerBuffers } from './buffers.ts';

const SOURCES = {
  gather: [gather],
  score: [score],
  histogram: [histogram],
  narrow: [narrow],
  mask: [mask],
  decode: [decode],
  codeGradients: [codeGradients],
  matrixGradients: [matrixGradients],
  encoderBias: [encoderBias],
  decoderBias: [total, decoderBias],
  adam: [adam],
  normalise: [total, normalise],
};

/** The positions of a float's bytes, highest first. */
const BYTE_SHIFTS = [24, 16, 8, 0];

/** A grid of one thread for each column of each row. */
function threads(columns: number, rows = 1): Dispatch['grid'] {
  return [Math.ceil(columns / 64), rows];
}

export function stepDispatches(device: Device, shape: TrainerShape, buffers: TrainerBuffers): Dispatch[] {
  const { width, features, batch, k } = shape;
  const { step, centred, scores, search, counts, rowMask, featureMask, errors, slopes, weights, gradients } = buffers;
  const stride = scoreStride(shape);
  const run = (
    name: keyof typeof SOURCES,
    grid: Dispatch['grid'],
    bound: GPUBuffer[],
    ...extra: number[]
  ): Dispatch => ({
    kernel: kernel(`sae ${name}`, [common, ...SOURCES[name]]),
    params: [width, features, batch, stride, ...extra],
    buffers: bound,
    grid,
  });

  const encoder = floatMatrix(weights.encoder, features, width);
  const encoding = [
    ...buffers.shards.map(({ buffer, firstRow, rows }) =>
      run('gather', threads(width, batch), [step, buffer, weights.decoderBias, centred], firstRow, rows),
    ),
    ...matmul(device, { input: centred, rows: batch, weights: encoder, output: scores }),
    run('score', threads(features, batch), [weights.encoderBias, scores]),
  ];
  const selection = [
    ...BYTE_SHIFTS.flatMap((shift) => [
      run('histogram', [batch], [scores, search, counts], shift),
      run('narrow', [1], [search, counts], shift, k * batch),
    ]),
    run('mask', threads(batch, maskWords(features)), [scores, search, rowMask], batch, features, stride, 1),
    run('mask', threads(features, maskWords(batch)), [scores, search, featureMask], features, batch, 1, stride),
  ];
  const matrixInputs = [featureMask, scores, slopes, centred, errors, weights.decoder];
  const biasInputs = [step, search, errors, weights.encoder, gradients.encoderBias];
  const backward = [
    run('decode', threads(width, batch), [rowMask, scores, weights.decoder, centred, errors]),
    run('codeGradients', threads(maskWords(features), batch), [rowMask, errors, weights.decoder, slopes]),
    run('matrixGradients', threads(width, features), [...matrixInputs, gradients.encoder, gradients.decoder]),
    run('encoderBias', threads(features), [featureMask, slopes, gradients.encoderBias, buffers.fired]),
    run('decoderBias', [width], [...biasInputs, gradients.decoderBias, buffers.history]),
  ];
  const descent = TENSORS.map((name) => {
    const columns = name === 'encoderBias' ? features : width;
    const rows = name === 'encoder' || name === 'decoder' ? features : 1;
    const state = [weights[name], buffers.momentum[name], buffers.variance[name]];
    return run('adam', threads(columns, rows), [step, gradients[name], ...state], columns);
  });
  return [...encoding, ...selection, ...backward, ...descent, run('normalise', [features], [weights.decoder])];
}
