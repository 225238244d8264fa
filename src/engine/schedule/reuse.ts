/** Rows that generate nothing, and share a prompt, share the blocks below their first edit: a sweep over layers costs half. */

import { groups, max, sum } from 'd3';
import type { Backend } from '../backend.ts';
import { cut } from '../batches.ts';
import type { CompiledEdits } from '../program.ts';
import { blockOf, siteIndex } from '../sites.ts';
import { HELD_NUMBERS, type Row, readingRow, vectorTap } from './rows.ts';

/** A trunk is read at every position, so it cannot share a prefix. To pay, it must save this many times its own blocks. */
const WORTHWHILE = 3;

/** The last block whose output is still unedited and unread when it leaves the block; -1 if there is none. */
function entryLayer({ generate, edits, taps }: Row): number {
  if (generate > 0 || taps.length === 0) return -1;
  const edited = edits.program.findIndex((steps) => steps.length > 0);
  const tapped = taps.reduce((first, tap) => Math.min(first, tap.site), Number.POSITIVE_INFINITY);
  return blockOf((edited < 0 ? tapped : Math.min(edited, tapped)) + 1) - 1;
}

function entryLayers(rows: readonly Row[]): number[] {
  return [...new Set(rows.map(entryLayer))];
}

function isWorthwhile(rows: readonly Row[], blocksAMove: number): boolean {
  const skipped = rows.map((row) => entryLayer(row) + 1);
  return sum(skipped) >= WORTHWHILE * (max(skipped) ?? 0) + blocksAMove * entryLayers(rows).length;
}

/** One unedited row for these rows' prompt. When it finishes, `ready` gets each of them with its `entry`. */
function trunk(rows: readonly Row[], unedited: CompiledEdits, width: number, ready: Row[]): Row {
  const { tokens } = rows[0];
  const layers = entryLayers(rows);
  return readingRow({
    tokens,
    edits: unedited,
    taps: layers.map((layer) =>
      vectorTap(siteIndex({ kind: 'resid_post', layer }), 'after', tokens.length, { first: 0, count: width }),
    ),
    onFinish({ readings }) {
      for (const row of rows) {
        const layer = entryLayer(row);
        ready.push({ ...row, entry: { layer, residuals: readings[layers.indexOf(layer)] } });
      }
    },
  });
}

/** Lists of rows, in order. Each list must have run before the next is asked for. */
export function* shareBlocks(rows: readonly Row[], unedited: CompiledEdits, backend: Backend): Generator<Row[]> {
  const [{ width }, { blocksAMove = 0 }] = [backend.spec, backend.capacity()];
  const held = (alike: readonly Row[]): number => entryLayers(alike).length * alike[0].tokens.length * width;
  const late = rows.filter((row) => entryLayer(row) >= 0);
  const prompts = groups(late, (row) => row.tokens.join())
    .map(([, alike]) => alike)
    .filter((alike) => isWorthwhile(alike, blocksAMove) && held(alike) <= HELD_NUMBERS);
  const sharing = new Set(prompts.flat());
  yield rows.filter((row) => !sharing.has(row));
  for (const batch of cut(prompts, HELD_NUMBERS, held)) {
    const ready: Row[] = [];
    yield batch.map((alike) => trunk(alike, unedited, width, ready));
    yield ready;
  }
}
