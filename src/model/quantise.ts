/** 8-bit weights, made as the rows are read. The bytes are the ones that llama.cpp would write. */
import { readFloat32 } from './dequantise.ts';
import { BLOCKS, byteLength } from './formats.ts';
import { halfBits } from './half.ts';
import type { Matrix } from './types.ts';

const BLOCK = BLOCKS.q8_0;
/** Values held as f32 at one time. */
const CHUNK_VALUES = 2 ** 20;

export function quantiseQ8(values: Float32Array): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(byteLength('q8_0', values.length));
  for (let from = 0, at = 0; from < values.length; from += BLOCK.values, at += BLOCK.bytes) {
    let largest = 0;
    for (let i = 0; i < BLOCK.values; i++) largest = Math.max(largest, Math.abs(values[from + i]));
    const scale = Math.fround(largest / 127);
    const inverse = scale && Math.fround(1 / scale);
    const scaleBits = halfBits(scale);
    bytes[at] = scaleBits;
    bytes[at + 1] = scaleBits >> 8;
    for (let i = 0; i < BLOCK.values; i++) {
      const steps = Math.fround(values[from + i] * inverse);
      // The store truncates, so this rounds halves away from zero, without a branch on the sign.
      bytes[at + 2 + i] = steps + (Number(steps > 0) - 0.5);
    }
  }
  return bytes;
}

/** A matrix that is already quantised, or whose rows are not whole blocks, is left as it is. */
export function quantiseMatrix(matrix: Matrix): Matrix {
  const { rows, columns } = matrix;
  if (BLOCKS[matrix.format].values > 1 || columns % BLOCK.values) return matrix;
  const rowBytes = byteLength('q8_0', columns);
  const chunkRows = Math.ceil(CHUNK_VALUES / columns);

  async function read(from: number, to: number): Promise<Uint8Array<ArrayBuffer>> {
    const bytes = new Uint8Array((to - from) * rowBytes);
    for (let row = from; row < to; row += chunkRows) {
      bytes.set(quantiseQ8(await readFloat32(matrix, row, Math.min(to, row + chunkRows))), (row - from) * rowBytes);
    }
    return bytes;
  }
  return { rows, columns, format: 'q8_0', read };
}
