/** Turns what a pass probed into readings. Reads through the output head are gathered, so that it runs on many rows at once. */
import { groups } from 'd3';
import type { Backend, Probe } from './backend.ts';
import { concatenate, splitRows } from './batches.ts';
import type { RowTap } from './rows.ts';
import type { LensRead, Reading } from './types.ts';
import { nonFiniteError } from './validate.ts';

/** The part of a tap that falls in one pass. Its rows are appended to `reading`. */
export interface Portion {
  read: RowTap['read'];
  probe: Probe;
  reading: Reading;
}

export interface Probed extends Portion {
  /** `[probe.count * columns]`. */
  values: Float32Array;
}

/** What a tap reads of a span of `length` tokens, with `later` tokens of the prompt still to come. */
export function portionOf(tap: RowTap, reading: Reading, length: number, later: number): Portion[] {
  const { site, when, read } = tap;
  const count = Math.min(length, tap.count - later);
  const probe: Probe = { site, when, count, read: read.kind === 'projections' ? read : { kind: 'vectors' } };
  return count > 0 ? [{ read, probe, reading }] : [];
}

function checkFinite(values: Float32Array): Float32Array {
  for (let i = 0; i < values.length; i++) if (!Number.isFinite(values[i])) throw nonFiniteError();
  return values;
}

function references({ read, probe, reading }: Portion): Reading {
  return read.kind === 'kl' ? read.reference.slice(reading.length, reading.length + probe.count) : [];
}

/** One read that serves a whole group: for log-probabilities, every token that any of them asks for. */
function commonRead(group: readonly Portion[]): LensRead {
  const tokens = new Set(group.flatMap(({ read }) => (read.kind === 'logprobs' ? read.tokens : [])));
  return group[0].read.kind === 'logprobs' ? { kind: 'logprobs', tokens: [...tokens] } : (group[0].read as LensRead);
}

async function readThroughHead(backend: Backend, group: readonly Probed[]): Promise<void> {
  const residuals = concatenate(group.map(({ values }) => values));
  const common = commonRead(group);
  const values =
    group[0].read.kind === 'kl'
      ? await backend.divergence(residuals, concatenate(group.flatMap(references)))
      : await backend.lens(residuals, common);
  const rows = splitRows(checkFinite(values), residuals.length / backend.spec.width);
  const columns = new Map(common.kind === 'logprobs' ? common.tokens.map((token, column) => [token, column]) : []);
  let next = 0;
  for (const { read, probe, reading } of group)
    for (let i = 0; i < probe.count; i++) {
      const row = rows[next++];
      const pick = (token: number): number => row[columns.get(token) as number];
      reading.push(read.kind === 'logprobs' ? Float32Array.from(read.tokens, pick) : row);
    }
}

export async function takeReadings(backend: Backend, probed: readonly Probed[]): Promise<void> {
  for (const { values } of probed) checkFinite(values);
  for (const [kind, group] of groups(probed, ({ read }) => (read.kind === 'top' ? read.k : read.kind))) {
    if (kind === 'vectors' || kind === 'projections')
      for (const { values, probe, reading } of group) reading.push(...splitRows(values, probe.count));
    else await readThroughHead(backend, group);
  }
}
