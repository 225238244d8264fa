/** What a wave keeps on the device: its key-value cache, its rotary tables and its edits. */
import { max } from 'd3';
import type { Arena } from '../../compute/gpu/arena.ts';
import type { Sequence } from '../backend.ts';
import type { Cache } from './cache.ts';
import type { DeviceModel } from './model.ts';
import { type ProgramTable, uploadPrograms } from './programs.ts';

export interface WaveTables {
  cache: Cache;
  rotary: GPUBuffer[];
  programs: ProgramTable;
}

/** Made here because a GPU's sine is coarse. The angle is rounded to f32, as PyTorch's is. */
function rotaryTable(frequencies: readonly number[], positions: number, gain = 1): Float32Array {
  const table = new Float32Array(2 * positions * frequencies.length);
  for (let position = 0, at = 0; position < positions; position++)
    for (const frequency of frequencies) {
      const angle = Math.fround(position * Math.fround(frequency));
      table[at++] = Math.cos(angle) * (frequency ? gain : 1);
      table[at++] = Math.sin(angle) * gain;
    }
  return table;
}

export function allocateTables(
  arena: Arena,
  { spec }: DeviceModel,
  cache: Cache,
  sequences: readonly Sequence[],
): WaveTables {
  const positions = max(sequences, ({ shared, own }) => shared.length + own.length) ?? 0;
  return {
    cache,
    rotary: spec.rotaryTables.map((frequencies) => arena.upload(rotaryTable(frequencies, positions, spec.rotaryGain))),
    programs: uploadPrograms(
      arena,
      spec,
      sequences.map(({ program }) => program),
    ),
  };
}
