/** Room for doubles, and the kernels of doubles.wat that work on it. The build compiles those. */
import type { Vector } from './vectors.ts';

export interface Room {
  values: Float64Array;
  dot(a: number, b: number, size: number): number;
  add(sum: number, row: number, factor: number, size: number): void;
  column(top: number, end: number, done: number, size: number): void;
}

export const BYTES = 8;
const PAGE_BYTES = 65_536;
/** A room of this many doubles is kept. A larger one is made for each use. */
const KEPT = 2 ** 20;

let kernels: WebAssembly.Module | undefined;
let kept: Room | undefined;

function makeRoom(count: number): Room {
  kernels ??= new WebAssembly.Module(Uint8Array.from(__DOUBLES_WASM__));
  const memory = new WebAssembly.Memory({ initial: Math.ceil((BYTES * count) / PAGE_BYTES) });
  const { exports } = new WebAssembly.Instance(kernels, { host: { memory } });
  return { ...(exports as unknown as Omit<Room, 'values'>), values: new Float64Array(memory.buffer) };
}

/** It may hold old values, and is the caller's until the next call. */
export function roomFor(count: number): Room {
  if (count > KEPT) return makeRoom(count);
  kept ??= makeRoom(KEPT);
  return kept;
}

/** These rows, all of one length, end to end. */
export function roomWith(rows: readonly Vector[]): Room {
  const room = roomFor(rows.length * (rows[0]?.length ?? 0));
  for (const [i, row] of rows.entries()) room.values.set(row, i * row.length);
  return room;
}
