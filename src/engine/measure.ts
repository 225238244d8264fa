/** Gives rows their taps. A KL needs the same tokens under other edits first. */
import { sum } from 'd3';
import { hashValue } from '../model/hash.ts';
import { siteIndex } from './backend.ts';
import { cut } from './batches.ts';
import { HELD_NUMBERS } from './limits.ts';
import type { Compiler } from './program.ts';
import { type Row, type RowTap, type RunRows, readingRow, vectorTap } from './rows.ts';
import type { Reading, Tap } from './types.ts';

/** A row whose taps are still as the request gave them, each with the number of positions that it reads. */
export interface Measurement extends Omit<Row, 'taps'> {
  taps: { tap: Tap; count: number }[];
}

export type Measure = (measurements: readonly Measurement[]) => Promise<void>;

const readKeys = new WeakMap<Tap['read'], string>();

function readKey(read: Tap['read']): string {
  if (read.kind === 'vectors') return read.kind;
  const key = readKeys.get(read) ?? hashValue(read);
  readKeys.set(read, key);
  return key;
}

export function measuring(run: RunRows, compile: Compiler, width: number): Measure {
  /** Adds to `references` the rows that must run before this one. */
  function toRow(measurement: Measurement, references: Row[]): Row {
    const taps = measurement.taps.map(({ tap: { site, when = 'after', read }, count }): RowTap => {
      const place = { site: siteIndex(site), when, count };
      const key = `${place.site} ${when} ${count} ${readKey(read)}`;
      if (read.kind !== 'kl') return { ...place, key, read };
      const reference: Reading = [];
      references.push(
        readingRow({
          tokens: measurement.tokens,
          edits: compile(read.against),
          taps: [vectorTap(place.site, when, count)],
          onFinish: ({ readings }) => reference.push(...readings[0]),
        }),
      );
      return { ...place, key, read: { kind: 'kl', reference } };
    });
    return { ...measurement, taps };
  }

  const held = ({ taps }: Measurement): number => sum(taps, ({ tap, count }) => (tap.read.kind === 'kl' ? count : 0));

  return async (measurements) => {
    for (const batch of cut(measurements, HELD_NUMBERS / width, held)) {
      const references: Row[] = [];
      const rows = batch.map((measurement) => toRow(measurement, references));
      await run(references);
      await run(rows);
    }
  };
}
