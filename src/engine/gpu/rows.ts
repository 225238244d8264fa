/** The table that tells kernels about each token of a pass: see shaders/common/row.wgsl. */
import { floatBits } from '../../compute/gpu/kernel.ts';
import type { DecodeRow } from '../backend.ts';
import type { ProgramTable } from './programs.ts';

export const ROW_BYTES = 36;

/** Each row's chosen tokens will go to `[row][steps]`. */
export function packTokens(rows: readonly DecodeRow[], programs: ProgramTable, steps = 1): Uint32Array {
  const words = new Uint32Array((rows.length * ROW_BYTES) / 4);
  let at = 0;
  rows.forEach(({ token, position, sequence: { shared, own, program }, sampling }, index) => {
    const [start, temperature] = [programs.starts.get(program) ?? 0, floatBits(sampling?.temperature ?? 0)];
    const row = [
      token,
      position,
      shared.start,
      shared.length,
      own.start,
      start,
      sampling?.seed ?? 0,
      temperature,
      index * steps,
    ];
    for (const word of row) words[at++] = word;
  });
  return words;
}
