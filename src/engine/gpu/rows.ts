/** The table that tells kernels about each token of a pass: see shaders/common/row.wgsl. */
import { floatBits } from '../../compute/gpu/kernel.ts';
import type { DecodeRow } from '../backend.ts';
import type { ProgramTable } from './programs.ts';

export const ROW_BYTES = 36;

/** Each row's chosen tokens will go to `[row][steps]`. */
export function packTokens(rows: readonly DecodeRow[], programs: ProgramTable, steps = 1): Uint32Array {
  const words = new Uint32Array((rows.length * ROW_BYTES) / 4);
  for (const [index, { token, position, sequence, sampling }] of rows.entries()) {
    const { shared, own, program } = sequence;
    const place = [shared.start, shared.length, own.start, programs.starts.get(program) ?? 0];
    const choice = [sampling?.seed ?? 0, floatBits(sampling?.temperature ?? 0), index * steps];
    words.set([token, position, ...place, ...choice], (index * ROW_BYTES) / 4);
  }
  return words;
}
