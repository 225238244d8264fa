/** Cuts rows into waves that fit the cache, and a wave's prompts into passes, with no padding. */
import { groups, sum } from 'd3';
import type { Sequence, Slots } from './backend.ts';
import { evenSize } from './batches.ts';
import { type Family, sharePrefixes } from './prefixes.ts';
import { lastLayer, type Row } from './rows.ts';

/** Positions `start` up to `end` of a row's prompt. A shared prefix borrows its tokens from the first row that uses it. */
export interface Stretch {
  row: Row;
  sequence: Sequence;
  isPrefix: boolean;
  start: number;
  end: number;
}

export interface WavePlan {
  /** A prefix comes before the rows that use it. */
  stretches: Stretch[];
  lastLayer: number;
}

const NO_SLOTS: Slots = { start: 0, length: 0 };

function layOut(families: readonly Family[], slots: number): Stretch[][] {
  const waves: Stretch[][] = [];
  let used = Number.POSITIVE_INFINITY;

  function place(row: Row, shared: Slots, end: number, length: number): Slots {
    const own = { start: used, length };
    const sequence = { shared, own, program: row.edits.program };
    waves[waves.length - 1].push({ row, sequence, isPrefix: end < row.tokens.length, start: shared.length, end });
    used += length;
    return own;
  }

  for (const { shared, rows } of families) {
    let prefix: Slots | undefined;
    for (const row of rows) {
      // The last token generated is never an input.
      const length = row.tokens.length - shared + Math.max(row.generate - 1, 0);
      if (used + length + (prefix ? 0 : shared) > slots) {
        waves.push([]);
        used = 0;
        prefix = undefined;
      }
      prefix ??= shared > 0 ? place(row, NO_SLOTS, shared, shared) : NO_SLOTS;
      place(row, prefix, row.tokens.length, length);
    }
  }
  return waves;
}

/** The rows of a wave go through the same blocks. */
export function planWaves(rows: readonly Row[], layers: number, slots: number): WavePlan[] {
  return groups(rows, (row) => `${row.entry?.layer} ${lastLayer(row, layers)}`).flatMap(([, alike]) =>
    layOut(sharePrefixes(alike), slots).map((stretches) => ({ stretches, lastLayer: lastLayer(alike[0], layers) })),
  );
}

/** Passes of at most `tokens` tokens. A stretch that crosses the end of one is split. */
export function planPasses(stretches: readonly Stretch[], tokens: number): Stretch[][] {
  const total = sum(stretches, ({ start, end }) => end - start);
  const size = evenSize(total, tokens);
  const passes: Stretch[][] = [];
  let room = 0;
  for (const stretch of stretches)
    for (let start = stretch.start; start < stretch.end; ) {
      if (room === 0) {
        passes.push([]);
        room = size;
      }
      const end = Math.min(stretch.end, start + room);
      passes[passes.length - 1].push({ ...stretch, start, end });
      room -= end - start;
      start = end;
    }
  return passes;
}
