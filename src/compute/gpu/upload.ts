/** Moves matrices from their files to the device a piece at a time, so that JavaScript never holds a whole one. */
import { byteLength } from '../../model/formats.ts';
import type { Matrix } from '../../model/types.ts';
import { type Device, OutOfMemory } from './device.ts';
import { roundUp } from './kernel.ts';
import { type DeviceMatrix, OCTET, type Shard } from './matrix.ts';

const PIECE_BYTES = 8 * 2 ** 20;
/** These keep one dispatch over a shard short, and within WebGPU's 65,535 workgroups. */
const SHARD_BYTES = 256 * 2 ** 20;
const SHARD_ROWS = 2 ** 17;

function rowBytes({ format, columns }: Matrix): number {
  return byteLength(format, roundUp(columns, OCTET));
}

function rowsWithin(bytes: number, matrix: Matrix): number {
  return Math.floor(bytes / rowBytes(matrix) / OCTET) * OCTET;
}

/** Where each part starts. Neighbours of one format share a shard, and so a dispatch. */
function layOut(device: Device, parts: readonly Matrix[]): { starts: number[]; shards: Shard[]; rows: number } {
  const starts: number[] = [];
  const runs: { like: Matrix; start: number; end: number }[] = [];
  let rows = 0;
  for (const part of parts) {
    starts.push(rows);
    if (runs.at(-1)?.like.format !== part.format) runs.push({ like: part, start: rows, end: rows });
    rows += roundUp(part.rows, OCTET);
    runs[runs.length - 1].end = rows;
  }
  const shards: Shard[] = [];
  for (const { like, start, end } of runs) {
    const most = Math.min(SHARD_ROWS, rowsWithin(Math.min(device.maxBufferBytes, SHARD_BYTES), like));
    if (most === 0) throw new OutOfMemory("A few rows of weights are over this GPU's limit on a buffer.");
    const each = roundUp((end - start) / Math.ceil((end - start) / most), OCTET);
    for (let firstRow = start; firstRow < end; firstRow += each) {
      const count = Math.min(each, end - firstRow);
      shards.push({ buffer: device.buffer(count * rowBytes(like)), format: like.format, firstRow, rows: count });
    }
  }
  return { starts, shards, rows };
}

/** Rows `from` up to `to`, padded to whole octets and whole words. */
async function readPadded(matrix: Matrix, from: number, to: number): Promise<Uint8Array> {
  const bytes = await matrix.read(from, to);
  const [stored, padded] = [byteLength(matrix.format, matrix.columns), rowBytes(matrix)];
  if (stored === padded && bytes.length % 4 === 0) return bytes;
  const copy = new Uint8Array(roundUp((to - from) * padded, 4));
  for (let row = 0; row < to - from; row++) copy.set(bytes.subarray(row * stored, (row + 1) * stored), row * padded);
  return copy;
}

/**
 * Stacks matrices with the same columns, each padded with zeros to a multiple of 8 rows.
 * `onPiece` hears of each piece's bytes, and should now and then wait for the device to catch up.
 */
export async function uploadMatrix(
  device: Device,
  parts: readonly Matrix[],
  onPiece: (bytes: number) => Promise<void> = () => device.finish(),
): Promise<DeviceMatrix> {
  const { starts, shards, rows } = layOut(device, parts);
  for (const [index, part] of parts.entries()) {
    const pieceRows = Math.max(OCTET, rowsWithin(PIECE_BYTES, part));
    for (const shard of shards) {
      const offset = shard.firstRow - starts[index];
      const end = Math.min(part.rows, offset + shard.rows);
      for (let from = Math.max(0, offset); from < end; from += pieceRows) {
        const to = Math.min(end, from + pieceRows);
        device.write(shard.buffer, await readPadded(part, from, to), (from - offset) * rowBytes(part));
        await onPiece(byteLength(part.format, (to - from) * part.columns));
      }
    }
  }
  return { rows, columns: roundUp(parts[0].columns, OCTET), shards };
}
