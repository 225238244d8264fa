/** A model on one device: its weights and its kernels. */
import { sum } from 'd3';
import pLimit from 'p-limit';
import type { Device } from '../../compute/gpu/device.ts';
import type { DeviceMatrix } from '../../compute/gpu/matrix.ts';
import { uploadMatrix } from '../../compute/gpu/upload.ts';
import { matrixBytes } from '../../model/dequantise.ts';
import type { BlockWeights, Matrix, ModelSpec, Weights } from '../../model/types.ts';
import { matricesOf } from '../../model/weights.ts';
import type { EngineOptions } from '../types.ts';
import { type Kernels, kernelsFor, usualKernels } from './kernels.ts';
import { type Layout, layoutOf, packRows } from './layout.ts';

/** The rows of a block's `norms`. `next` is the norm that the following block, or the head, starts with. Biases follow, in the same order. */
export const NORM = { mlp: 0, next: 1, afterAttention: 2, afterMlp: 3, none: 4 } as const;

export interface DeviceBlock {
  /** Queries, keys and values, stacked. */
  projections: DeviceMatrix;
  /** Biases and head norms, as rotate.wgsl reads them. */
  terms: GPUBuffer;
  output: DeviceMatrix;
  /** Without the gate, if there is none. */
  gateAndUp: DeviceMatrix;
  upBias: GPUBuffer;
  down: DeviceMatrix;
  norms: GPUBuffer;
}

export interface DeviceModel {
  device: Device;
  spec: ModelSpec;
  layout: Layout;
  kernels: Kernels;
  embedding: DeviceMatrix;
  positions?: DeviceMatrix;
  /** Holds only `NORM.next`. */
  embeddingNorms: GPUBuffer;
  blocks: DeviceBlock[];
  /** Whether attention and the MLP normalise their input. */
  normsInputs: boolean;
  head: DeviceMatrix;
}

/** Bytes written ahead of the device. Until it takes them, they wait in the host's memory. */
const BACKLOG_BYTES = 32 * 2 ** 20;
/** A read waits on the disk or the browser, so several matrices are read at once. */
const MATRICES_AT_ONCE = 4;

export function weightBytes(weights: Weights): number {
  return sum(new Set(matricesOf(weights)), matrixBytes);
}

function termsOf({ biases, headNorms }: BlockWeights, spec: ModelSpec, layout: Layout): Float32Array {
  const terms = new Float32Array(layout.projections + layout.valueStart);
  if (biases) {
    terms.set(biases.query);
    terms.set(biases.key, layout.keyStart);
    terms.set(biases.value, layout.valueStart);
  }
  if (!headNorms) return terms;
  const repeated = (norm: Float32Array, heads: number): Float32Array =>
    Float32Array.from({ length: heads * spec.headWidth }, (_, column) => norm[column % norm.length]);
  terms.set(repeated(headNorms.query, spec.heads), layout.projections);
  terms.set(repeated(headNorms.key, spec.kvHeads), layout.projections + layout.keyStart);
  return terms;
}

/** `next` is the following block, or stands for the final norm. */
function normsOf(block: Partial<BlockWeights>, next: Partial<BlockWeights>, { stream }: Layout): Float32Array {
  const { mlpNorm, postNorms, normBiases, branchBiases } = block;
  const weights = [mlpNorm, next.attentionNorm, postNorms?.attention, postNorms?.mlp];
  const biases = [normBiases?.mlp, next.normBiases?.attention, branchBiases?.output, branchBiases?.down];
  return packRows(biases.some(Boolean) ? [...weights, ...biases] : weights, stream);
}

export async function placeModel(
  device: Device,
  spec: ModelSpec,
  weights: Weights,
  options: EngineOptions,
): Promise<DeviceModel> {
  const layout = layoutOf(spec);
  const total = weightBytes(weights);
  const kernels = kernelsFor(spec, weights, device.software);
  const inTurn = pLimit(MATRICES_AT_ONCE);
  const failed = new AbortController();
  let placed = 0;
  let taken = 0;

  async function onPiece(bytes: number): Promise<void> {
    for (const signal of [options.signal, failed.signal]) signal?.throwIfAborted();
    placed += bytes;
    options.onLoad?.(placed, total);
    if (placed - taken < BACKLOG_BYTES) return;
    const written = placed;
    await device.finish();
    taken = written;
  }

  function place(...parts: Matrix[]): Promise<DeviceMatrix> {
    return inTurn(async () => {
      failed.signal.throwIfAborted();
      return uploadMatrix(device, parts, onPiece).catch((error) => {
        failed.abort(error);
        throw error;
      });
    });
  }

  const { finalNorm, finalNormBias: bias } = weights;
  const last = { attentionNorm: finalNorm, normBiases: bias && { attention: bias, mlp: bias } };
  async function placeBlock(block: BlockWeights, layer: number): Promise<DeviceBlock> {
    const [projections, output, gateAndUp, down] = await Promise.all([
      place(block.query, block.key, block.value),
      place(block.output),
      block.gate ? place(block.gate, block.up) : place(block.up),
      place(block.down),
    ]);
    const terms = device.upload(termsOf(block, spec, layout));
    const upBias = device.upload(packRows(block.branchBiases ? [block.branchBiases.up] : [], layout.hidden));
    const norms = device.upload(normsOf(block, weights.blocks[layer + 1] ?? last, layout));
    return { projections, terms, output, gateAndUp, upBias, down, norms };
  }

  if (!device.software) device.precompile(usualKernels(kernels, device.arithmetic !== 'f32'));
  const [embedding, ownHead, positions, blocks] = await Promise.all([
    place(weights.embedding),
    weights.head === weights.embedding ? undefined : place(weights.head),
    weights.positions && place(weights.positions),
    Promise.all(weights.blocks.map(placeBlock)),
  ]);
  const embeddingNorms = device.upload(normsOf({}, weights.blocks[0], layout));
  await device.finish();
  const normsInputs = weights.blocks[0].attentionNorm !== undefined;
  const head = ownHead ?? embedding;
  return { device, spec, layout, kernels, embedding, positions, embeddingNorms, blocks, normsInputs, head };
}
