/** `output = input · weightsᵀ`, summed in f32. */
import { sum } from 'd3';
import operands from '../../../shaders/matmul/operands.wgsl?raw';
import store from '../../../shaders/matmul/store.wgsl?raw';
import thin from '../../../shaders/matmul/thin.wgsl?raw';
import tile from '../../../shaders/matmul/tile.wgsl?raw';
import type { Dispatch } from './commands.ts';
import type { Device } from './device.ts';
import { type Kernel, kernel, roundUp } from './kernel.ts';
import { type DeviceMatrix, FORMAT_SOURCES, OCTET, type Shard } from './matrix.ts';
import { chooseTiling, type Tiling, tileSize } from './tiling.ts';

export interface Product {
  /** `[rows][weights.columns]`. */
  input: GPUBuffer;
  rows: number;
  /** Rows of `input` to pass over. */
  skip?: number;
  weights: DeviceMatrix;
  /** `[splits][rows][outputStride(weights)]`. */
  output: GPUBuffer;
  /** Takes the place of store.wgsl, under a `tile` tiling. */
  ending?: Kernel;
  label?: string;
}

const STORE = kernel('store', [store]);

export function outputStride(weights: DeviceMatrix): number {
  return roundUp(weights.rows, 4);
}

/** Tiles across the columns of the output. */
export function tileCount(shards: readonly Shard[], tiling: Tiling): number {
  return sum(shards, ({ rows }) => Math.ceil(rows / tileSize(tiling).columns));
}

/** With a tiling of several splits, the product is the sum of that many slices of the output. */
export function matmul(device: Device, product: Product, tiling = chooseTiling(device, product, 1)): Dispatch[] {
  const { input, rows, skip = 0, weights, output, ending = STORE, label } = product;
  const { shards, columns } = weights;
  const octets = columns / OCTET;
  const octetsInSplit = Math.ceil(octets / tiling.splits);
  const sources = tiling.kind === 'thin' ? [operands, thin] : [operands, tile, ...ending.sources];
  const constants = { ...tiling.shape, ...ending.constants };
  return shards.map((shard, index) => ({
    kernel: kernel(
      `${tiling.kind} ${shard.format} ${ending.name}`,
      [...FORMAT_SOURCES[shard.format], ...sources],
      constants,
    ),
    params: [
      ...[rows, skip, shard.rows, shard.firstRow, outputStride(weights) / 4, octets, octetsInSplit],
      ...[tileCount(shards.slice(0, index), tiling), tileCount(shards, tiling)],
    ],
    buffers: [shard.buffer, input, output],
    grid: [Math.ceil(rows / tileSize(tiling).rows), tileCount([shard], tiling), tiling.splits],
    flop: 2 * rows * shard.rows * columns,
    label,
  }));
}
