/** Rows that generate nothing, and share a prompt, share the blocks below their first edit: a sweep over layers costs half. */
import { groups, max, sum } from 'd3';
import { siteIndex } from './backend.ts';
import { cut } from './batches.ts';
import { HELD_NUMBERS } from './limits.ts';
import type { CompiledEdits } from './program.ts';
import { type Row, type RunRows, readingRow, vectorTap } from './rows.ts';

/** The shared pass reads every position, so it shares no prefix: it must save a few times its own blocks. */
const WORTHWHILE = 3;

/** The last block that neither an edit nor a tap reaches into; -1 if there is none. */
function entryLayer({ generate, edits, taps }: Row): number {
  if (generate > 0 || taps.length === 0) return -1;
  const edited = edits.program.findIndex((steps) => steps.length > 0);
  const tapped = taps.reduce((first, tap) => Math.min(first, tap.site), Number.POSITIVE_INFINITY);
  return Math.floor((edited < 0 ? tapped : Math.min(edited, tapped)) / 3) - 1;
}

function entryLayers(rows: readonly Row[]): number[] {
  return [...new Set(rows.map(entryLayer))];
}

function isWorthwhile(rows: readonly Row[]): boolean {
  const skipped = rows.map((row) => entryLayer(row) + 1);
  return sum(skipped) >= WORTHWHILE * (max(skipped) ?? 0);
}

/** The unedited row that gives these rows their entries, and then hands them to `ready`. */
function trunk(rows: readonly Row[], unedited: CompiledEdits, ready: Row[]): Row {
  const { tokens } = rows[0];
  const layers = entryLayers(rows);
  return readingRow({
    tokens,
    edits: unedited,
    taps: layers.map((layer) => vectorTap(siteIndex({ kind: 'resid_post', layer }), 'after', tokens.length)),
    onFinish({ readings }) {
      for (const row of rows) {
        const layer = entryLayer(row);
        ready.push({ ...row, entry: { layer, residuals: readings[layers.indexOf(layer)] } });
      }
    },
  });
}

export function reusingBlocks(run: RunRows, unedited: CompiledEdits, width: number): RunRows {
  const held = (rows: readonly Row[]): number => entryLayers(rows).length * rows[0].tokens.length * width;
  return async (rows) => {
    const late = rows.filter((row) => entryLayer(row) >= 0);
    const prompts = groups(late, (row) => row.tokens.join())
      .map(([, alike]) => alike)
      .filter((alike) => isWorthwhile(alike) && held(alike) <= HELD_NUMBERS);
    const reusing = new Set(prompts.flat());
    await run(rows.filter((row) => !reusing.has(row)));
    for (const batch of cut(prompts, HELD_NUMBERS, held)) {
      const ready: Row[] = [];
      await run(batch.map((alike) => trunk(alike, unedited, ready)));
      await run(ready);
    }
  };
}
