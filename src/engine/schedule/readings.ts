/** Turns what a pass read into readings. Reads through the output head are gathered, so that it runs on many rows at once. */
import { groups, least, sum } from 'd3';
import { addScaled } from '../../stats/vectors.ts';
import type { Backend, PassRead, SpanTap } from '../backend.ts';
import { concatenate, splitRows } from '../batches.ts';
import { siteIndex } from '../sites.ts';
import type { Reading } from '../types.ts';
import { NonFinite } from './non-finite.ts';
import type { PlannedSpan } from './plan.ts';
import type { Row, RowTap } from './rows.ts';

/** A pass reads activations only. `wanted` says what to make of them, and the result is appended to `reading`. */
interface PendingTap extends SpanTap {
  wanted: RowTap['read'];
  reading: Reading;
  /** The tap's positions in all its spans. */
  whole: number;
  row: Row;
}

/** `values` is `[count * columns]`. */
type TakenTap = PendingTap & { values: Float32Array };

function isReducedInPass(read: RowTap['read']): read is Exclude<PassRead, { kind: 'vectors' }> {
  return read.kind === 'projections' || read.kind === 'attention' || read.kind === 'heads';
}

/** The taps of a span's row that read some of its positions. */
export function tapsIn({ placed: { row, reply }, start, end }: PlannedSpan): PendingTap[] {
  return row.taps.flatMap(({ site, when, count: whole, columns, read: wanted }, i) => {
    const count = Math.min(end - start, whole - (row.tokens.length - end));
    const read: PassRead = isReducedInPass(wanted) ? wanted : { kind: 'vectors', columns };
    return count > 0 ? { site, when, count, whole, read, wanted, reading: reply.readings[i], row } : [];
  });
}

/** Sets apart a likelihood of the model's own output, as the tokens that a span is to `score`. */
export function toScore(
  { placed, end }: PlannedSpan,
  taps: PendingTap[],
  layers: number,
): { taps: PendingTap[]; scored?: PendingTap; score?: readonly number[] } {
  const output = siteIndex({ kind: 'resid_post', layer: layers - 1 });
  for (const tap of taps) {
    const { wanted, site, when, whole, count } = tap;
    if (wanted.kind !== 'likelihood' || site !== output || when !== 'after') continue;
    const reached = whole - (placed.row.tokens.length - end);
    return {
      taps: taps.filter((other) => other !== tap),
      scored: tap,
      score: wanted.tokens.slice(reached - count, reached),
    };
  }
  return { taps };
}

export function takeScores({ reading, row }: PendingTap, scores: Float32Array): void {
  if (!allFinite(scores)) throw new NonFinite(row);
  for (const score of scores) reading.push(Float32Array.of(score));
}

/** No sum of finite f32 overflows a double. */
function allFinite(values: Float32Array): boolean {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i];
  return Number.isFinite(total);
}

/** One call of the head for taps of one kind. For log-probabilities, it reads all the `tokens` that any of them wants. */
function readHead(backend: Backend, group: readonly TakenTap[], tokens: number[]): Promise<Float32Array> | undefined {
  const [{ wanted }] = group;
  if (wanted.kind === 'vectors' || wanted.kind === 'mean' || isReducedInPass(wanted)) return undefined;
  const residuals = concatenate(group.map(({ values }) => values));
  if ('tokens' in wanted) return backend.lens(residuals, { kind: 'logprobs', tokens });
  if (wanted.kind !== 'kl') return backend.lens(residuals, wanted);
  const references = group.flatMap(({ wanted, reading, count }) =>
    wanted.kind === 'kl' ? wanted.reference.slice(reading.length, reading.length + count) : [],
  );
  return backend.divergence(residuals, concatenate(references));
}

/** Each row gets a buffer of its own, so that storing or posting it does not carry its whole pass along. */
function append({ wanted, reading, whole }: TakenTap, row: Float32Array, columnOf: Record<number, number>): void {
  if (wanted.kind === 'mean') reading[0] = addScaled(reading[0] ?? new Float32Array(row.length), row, 1 / whole);
  else if (wanted.kind === 'likelihood')
    reading.push(new Float32Array(1).fill(row[columnOf[wanted.tokens[reading.length]]]));
  else if (wanted.kind === 'logprobs') reading.push(Float32Array.from(wanted.tokens, (id) => row[columnOf[id]]));
  else reading.push(row.slice());
}

export async function takeReadings(backend: Backend, taken: readonly TakenTap[]): Promise<void> {
  const broken = least(
    taken.filter(({ values }) => !allFinite(values)),
    ({ site }) => site,
  );
  if (broken) throw new NonFinite(broken.row, broken.row.tokens, broken.site);
  for (const [, group] of groups(taken, ({ wanted }) => (wanted.kind === 'top' ? wanted.k : wanted.kind))) {
    const tokens = [...new Set(group.flatMap(({ wanted }) => ('tokens' in wanted ? wanted.tokens : [])))];
    const columnOf = Object.fromEntries(tokens.map((token, column) => [token, column]));
    const head = await readHead(backend, group, tokens);
    const columns = head ? head.length / sum(group, ({ count }) => count) : 0;
    let start = 0;
    for (const tap of group) {
      const { count, values, row: owner } = tap;
      const own = head?.subarray(start, start + count * columns) ?? values;
      if (head && !allFinite(own)) throw new NonFinite(owner);
      start += count * columns;
      for (const row of splitRows(own, own.length / count)) append(tap, row, columnOf);
    }
  }
}
