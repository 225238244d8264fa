/** `output = input · weightsᵀ`. A tiled product is in the device's arithmetic, and a thin one always in f32. */
import { sum } from 'd3';
import own from '../../../shaders/common/own.wgsl?raw';
import f32 from '../../../shaders/matmul/f32.wgsl?raw';
import f32Input from '../../../shaders/matmul/f32-input.wgsl?raw';
import f16 from '../../../shaders/matmul/fast/f16.wgsl?raw';
import matrices from '../../../shaders/matmul/fast/matrices.wgsl?raw';
import narrow from '../../../shaders/matmul/fast/narrow.wgsl?raw';
import narrowing from '../../../shaders/matmul/fast/narrowing.wgsl?raw';
import slabs from '../../../shaders/matmul/fast/slabs.wgsl?raw';
import operands from '../../../shaders/matmul/operands.wgsl?raw';
import store from '../../../shaders/matmul/store.wgsl?raw';
import thin from '../../../shaders/matmul/thin.wgsl?raw';
import tiled from '../../../shaders/matmul/tiled.wgsl?raw';
import type { Arithmetic } from '../processor.ts';
import type { Dispatch } from './commands.ts';
import type { Device } from './device.ts';
import { type Kernel, kernel, roundUp } from './kernel.ts';
import { type DeviceMatrix, FORMAT_SOURCES, OCTET, type Shard } from './matrix.ts';
import { chooseTiling, stagedOctets, type Tiling, tileSize } from './tiling.ts';

export interface Product {
  /** `[rows][weights.columns]`. */
  input: GPUBuffer;
  rows: number;
  /** Rows of `input` to pass over. */
  skip?: number;
  weights: DeviceMatrix;
  /** `[splits][rows][outputStride(weights)]`. */
  output: GPUBuffer;
  /** Room for the input in f16: `narrowedBytes`. Only f32 arithmetic does without. */
  narrowed?: GPUBuffer;
  /** The kernel that wrote the input has narrowed it too, if this product `narrows`. */
  prepared?: boolean;
  /** Takes the place of store.wgsl, under a `tile` tiling. */
  ending?: Kernel;
  label?: string;
}

const STORE = kernel('store', [store]);

const TILED: Record<Arithmetic, string[]> = {
  f32: [f32Input, tiled, f32],
  f16: [tiled, slabs, f16],
  matrices: [tiled, slabs, matrices],
};

export function narrowedBytes(rows: number, columns: number): number {
  return 16 * rows * (columns / OCTET + 1);
}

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
  const octetsInSplit = roundUp(octets / tiling.splits, tiling.kind === 'tile' ? tiling.shape.DEPTH / OCTET : 1);
  const { arithmetic } = device;
  const narrows = tiling.kind === 'tile' && arithmetic !== 'f32';
  const operand = narrows ? product.narrowed : input;
  if (!operand) throw new Error('This product has no room for its input in f16.');
  const sources = tiling.kind === 'thin' ? [f32Input, thin] : [...TILED[arithmetic], ...ending.sources];
  const constants = {
    ...tiling.shape,
    ...ending.constants,
    ...(narrows && { ...device.matrices, STAGED_OCTETS: stagedOctets(tiling.shape, arithmetic) }),
  };
  const products = shards.map(
    (shard, index): Dispatch => ({
      kernel: kernel(
        `${tiling.kind} ${shard.format} ${ending.name}`,
        [...FORMAT_SOURCES[shard.format], operands, ...sources],
        constants,
      ),
      params: [
        ...[rows, skip, shard.rows, shard.firstRow, outputStride(weights) / 4, octets, octetsInSplit],
        ...[tileCount(shards.slice(0, index), tiling), tileCount(shards, tiling)],
      ],
      buffers: [shard.buffer, operand, output],
      grid: [Math.ceil(rows / tileSize(tiling).rows), tileCount([shard], tiling), tiling.splits],
      flop: 2 * rows * shard.rows * columns,
      divisible: true,
      label,
    }),
  );
  if (!narrows || product.prepared) return products;
  const narrower = kernel('narrow', [own, narrowing, narrow], { LANES: 256, QUADS: 2 * octets, NARROWED_BINDING: 2 });
  return [{ kernel: narrower, params: [rows, skip], buffers: [input, operand], grid: [rows] }, ...products];
}
