/** `output = input · weightsᵀ`, summed in f32. */
import operands from '../../../shaders/matmul/operands.wgsl?raw';
import store from '../../../shaders/matmul/store.wgsl?raw';
import thin from '../../../shaders/matmul/thin.wgsl?raw';
import tile from '../../../shaders/matmul/tile.wgsl?raw';
import type { Dispatch } from './commands.ts';
import type { Device } from './device.ts';
import { kernel, roundUp } from './kernel.ts';
import { type DeviceMatrix, FORMAT_SOURCES, OCTET } from './matrix.ts';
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
  label?: string;
}

export function outputStride(weights: DeviceMatrix): number {
  return roundUp(weights.rows, 4);
}

/** With a tiling of several splits, the product is the sum of that many slices of the output. */
export function matmul(device: Device, product: Product, tiling = chooseTiling(device, product, 1)): Dispatch[] {
  const { input, rows, skip = 0, weights, output, label } = product;
  const size = tileSize(tiling);
  const octets = weights.columns / OCTET;
  return weights.shards.map((shard) => ({
    kernel: kernel(
      `${tiling.kind} ${shard.format}`,
      [...FORMAT_SOURCES[shard.format], ...SOURCES[tiling.kind]],
      tiling.shape,
    ),
    params: [
      rows,
      skip,
      shard.rows,
      shard.firstRow,
      outputStride(weights) / 4,
      octets,
      Math.ceil(octets / tiling.splits),
    ],
    buffers: [shard.buffer, input, output],
    grid: [Math.ceil(rows / size.rows), Math.ceil(shard.rows / size.columns), tiling.splits],
    flop: 2 * rows * shard.rows * weights.columns,
    label,
  }));
}

const SOURCES: Record<Tiling['kind'], string[]> = { thin: [operands, thin], tile: [operands, tile, store] };
