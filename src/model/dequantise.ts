/** Any weight format to f32. The block layouts are GGML's. */
import { BLOCKS, byteLength } from './formats.ts';
import { halfValues } from './half.ts';
import type { Matrix, WeightFormat } from './types.ts';

/** Decodes the block at byte `at` into `out` from index `to`. */
type BlockDecoder = (bytes: Uint8Array, at: number, out: Float32Array, to: number) => void;

const halfAt = (bytes: Uint8Array, at: number): number => halfValues()[bytes[at] | (bytes[at + 1] << 8)];
const signed = (byte: number): number => (byte << 24) >> 24;

/** A scale, then 32 signed bytes. */
const q8_0: BlockDecoder = (bytes, at, out, to) => {
  const scale = halfAt(bytes, at);
  for (let i = 0; i < 32; i++) out[to + i] = scale * signed(bytes[at + 2 + i]);
};

/** A scale, then 16 bytes: the low nibbles are the first 16 values, the high nibbles the rest. */
const q4_0: BlockDecoder = (bytes, at, out, to) => {
  const scale = halfAt(bytes, at);
  for (let i = 0; i < 16; i++) {
    out[to + i] = scale * ((bytes[at + 2 + i] & 15) - 8);
    out[to + i + 16] = scale * ((bytes[at + 2 + i] >> 4) - 8);
  }
};

/** As q4_0, with each value's fifth bit in a 32-bit mask after the scale. */
const q5_0: BlockDecoder = (bytes, at, out, to) => {
  const scale = halfAt(bytes, at);
  for (let i = 0; i < 32; i++) {
    const low = (bytes[at + 6 + (i & 15)] >> (4 * (i >> 4))) & 15;
    const high = (bytes[at + 2 + (i >> 3)] >> (i & 7)) & 1;
    out[to + i] = scale * (low + 16 * high - 16);
  }
};

/** A scale and an offset, 6-bit multipliers of both for each of 8 groups of 32 (in 12 bytes), then the nibbles. */
const q4_k: BlockDecoder = (bytes, at, out, to) => {
  for (let group = 0; group < 8; group++) {
    const packed = at + 4 + group;
    const steps = group < 4 ? bytes[packed] & 63 : (bytes[packed + 4] & 15) | ((bytes[packed - 4] >> 6) << 4);
    const shifts = group < 4 ? bytes[packed + 4] & 63 : (bytes[packed + 4] >> 4) | ((bytes[packed] >> 6) << 4);
    const scale = halfAt(bytes, at) * steps;
    const offset = halfAt(bytes, at + 2) * shifts;
    const nibbles = at + 16 + 32 * (group >> 1);
    const shift = 4 * (group & 1);
    for (let i = 0; i < 32; i++) out[to + 32 * group + i] = scale * ((bytes[nibbles + i] >> shift) & 15) - offset;
  }
};

/** 128 bytes of low nibbles, 64 of high bit pairs, a signed multiplier for each 16 values, then the scale. */
const q6_k: BlockDecoder = (bytes, at, out, to) => {
  const scale = halfAt(bytes, at + 208);
  for (let i = 0; i < 256; i++) {
    const side = i >> 7;
    const quarter = (i >> 5) & 3;
    const low = (bytes[at + 64 * side + (i & 63)] >> (4 * (quarter >> 1))) & 15;
    const high = (bytes[at + 128 + 32 * side + (i & 31)] >> (2 * quarter)) & 3;
    out[to + i] = scale * signed(bytes[at + 192 + (i >> 4)]) * (low + 16 * high - 32);
  }
};

const BLOCK_DECODERS = { q8_0, q4_0, q5_0, q4_k, q6_k };

function fromBf16(words: Uint16Array): Float32Array<ArrayBuffer> {
  const bits = new Int32Array(words.length);
  for (let i = 0; i < words.length; i++) bits[i] = words[i] << 16;
  return new Float32Array(bits.buffer);
}

function fromF16(words: Uint16Array): Float32Array<ArrayBuffer> {
  const values = halfValues();
  const out = new Float32Array(words.length);
  for (let i = 0; i < words.length; i++) out[i] = values[words[i]];
  return out;
}

/** `bytes` must start on a multiple of its element's size. For f32 the result is a view of them. */
export function dequantise(bytes: Uint8Array<ArrayBuffer>, format: WeightFormat): Float32Array<ArrayBuffer> {
  const block = BLOCKS[format];
  const blocks = bytes.length / block.bytes;
  if (format === 'f32') return new Float32Array(bytes.buffer, bytes.byteOffset, blocks);
  if (format === 'bf16') return fromBf16(new Uint16Array(bytes.buffer, bytes.byteOffset, blocks));
  if (format === 'f16') return fromF16(new Uint16Array(bytes.buffer, bytes.byteOffset, blocks));
  const out = new Float32Array(blocks * block.values);
  const decode = BLOCK_DECODERS[format];
  for (let i = 0; i < blocks; i++) decode(bytes, i * block.bytes, out, i * block.values);
  return out;
}

/** Rows `from` up to `to` of a matrix, row-major. */
export async function readFloat32(matrix: Matrix, from = 0, to = matrix.rows): Promise<Float32Array<ArrayBuffer>> {
  return dequantise(await matrix.read(from, to), matrix.format);
}

export function matrixBytes(matrix: Matrix): number {
  return byteLength(matrix.format, matrix.rows * matrix.columns);
}
