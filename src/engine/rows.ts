/** A row is one sequence to compute. A request takes one row, and more for a KL or for its generated positions. */
import { groups } from 'd3';
import type { CompiledEdits } from './program.ts';
import type { ActivationRead, LensRead, Reading, Reply, Sampling } from './types.ts';

/** Reads the last `count` positions of a row's tokens. */
export interface RowTap {
  /** Equal for taps that read the same thing. */
  key: string;
  site: number;
  when: 'before' | 'after';
  count: number;
  read: ActivationRead | LensRead | { kind: 'kl'; reference: Reading };
}

/** A row that starts again after an interruption repeats its calls to `onProgress` and `onToken`. */
export interface Row {
  tokens: readonly number[];
  edits: CompiledEdits;
  taps: readonly RowTap[];
  generate: number;
  sampling?: Sampling;
  /** Tokens that end the reply. */
  stopTokens: readonly number[];
  /** Each token's unedited residual after a block, where the blocks up to it are already computed. */
  entry?: { layer: number; residuals: Reading };
  /** Prompt and generated tokens done so far. */
  onProgress?(tokens: number): void;
  onToken?(index: number, token: number): void;
  onFinish(reply: Reply): void;
}

export type RunRows = (rows: readonly Row[]) => Promise<void>;

export function vectorTap(site: number, when: RowTap['when'], count: number): RowTap {
  return { key: `${site} ${when} ${count} vectors`, site, when, count, read: { kind: 'vectors' } };
}

/** A row that generates nothing. */
export function readingRow(row: Pick<Row, 'tokens' | 'edits' | 'taps' | 'onProgress' | 'onFinish'>): Row {
  return { ...row, generate: 0, stopTokens: [] };
}

/** The last block that a row needs. */
export function lastLayer({ generate, taps }: Row, layers: number): number {
  return generate > 0 ? layers - 1 : taps.reduce((last, tap) => Math.max(last, Math.ceil(tap.site / 3) - 1), 0);
}

function rowKey({ tokens, edits, generate, sampling, stopTokens }: Row): string {
  const decoding = generate > 0 ? [generate, sampling?.temperature, sampling?.seed, stopTokens.length] : [];
  return `${edits.id} ${decoding} ${tokens}`;
}

function merge(rows: readonly Row[]): Row {
  const taps = new Map(rows.flatMap((row) => row.taps.map((tap) => [tap.key, tap])));
  const places = new Map([...taps.keys()].map((key, place) => [key, place]));
  return {
    ...rows[0],
    taps: [...taps.values()],
    onProgress(tokens) {
      for (const row of rows) row.onProgress?.(tokens);
    },
    onToken(index, token) {
      for (const row of rows) row.onToken?.(index, token);
    },
    onFinish({ generated, readings }) {
      for (const row of rows)
        row.onFinish({
          generated: [...generated],
          readings: row.taps.map((tap) => [...readings[places.get(tap.key) as number]]),
        });
    },
  };
}

/** Rows that differ only in their taps become one row with all of the taps. */
export function mergeEqualRows(rows: readonly Row[]): Row[] {
  return groups(rows, rowKey).map(([, equal]) => (equal.length === 1 ? equal[0] : merge(equal)));
}
