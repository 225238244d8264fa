/** Runs one wave: its prompts pass by pass, then its replies, dropping each row as it finishes. */
import { type Backend, NON_FINITE_TOKEN, type Pass, type Wave } from '../backend.ts';
import { cut, evenSize } from '../batches.ts';
import type { Reply } from '../types.ts';
import { NonFinite } from './non-finite.ts';
import { type PlacedRow, type PlannedSpan, type PlannedWave, planPasses } from './plan.ts';
import { takeReadings, takeScores, tapsIn, toScore } from './readings.ts';
import type { Row } from './rows.ts';
import type { Turn } from './turns.ts';

export interface WaveContext {
  backend: Backend;
  turn: Turn;
  finish(row: Row, reply: Reply): void;
  onPass(): void;
}

function entryOf(spans: readonly PlannedSpan[]): Pass['entry'] {
  const layer = spans[0].placed.row.entry?.layer;
  if (layer === undefined) return undefined;
  const residuals = spans.flatMap(({ placed, start, end }) => placed.row.entry?.residuals.slice(start, end) ?? []);
  return { layer, residuals };
}

export async function runWave(plan: PlannedWave, { backend, turn, finish, onPass }: WaveContext): Promise<void> {
  const live = new Set(plan.rows);

  /** Takes a row's next tokens, and drops the row if they end its reply. */
  function accept(placed: PlacedRow, tokens: readonly number[]): void {
    const { row, reply } = placed;
    const stop = tokens.findIndex((token) => row.stopTokens.includes(token));
    for (const token of stop < 0 ? tokens : tokens.slice(0, stop)) {
      if (token === NON_FINITE_TOKEN) throw new NonFinite(row, [...row.tokens, ...reply.generated]);
      row.onToken?.(reply.generated.length, token);
      reply.generated.push(token);
    }
    row.onProgress?.(row.tokens.length + reply.generated.length);
    if (stop < 0 && reply.generated.length < row.generate) return;
    live.delete(placed);
    finish(row, reply);
  }

  async function prefill(wave: Wave, planned: readonly PlannedSpan[]): Promise<void> {
    const { scores } = backend.capacity();
    const asked = planned.map((span) =>
      scores ? toScore(span, tapsIn(span), backend.spec.layers) : { taps: tapsIn(span) },
    );
    const spans = planned.map(({ placed: { row, sequence }, start, end }, i) => ({
      sequence,
      position: start,
      tokens: row.tokens.slice(start, end),
      taps: asked[i].taps,
      score: asked[i].score,
      choose: end === row.tokens.length && row.generate > 0 ? { sampling: row.sampling } : undefined,
    }));
    const outputs = await wave.prefill({ spans, entry: entryOf(planned), lastLayer: plan.lastLayer });
    const read = outputs.flatMap(({ readings }, i) => readings.map((values, j) => ({ ...asked[i].taps[j], values })));
    await takeReadings(backend, read);
    for (const [i, { placed, end }] of planned.entries()) {
      const [{ next, scores }, { scored }] = [outputs[i], asked[i]];
      if (scored && scores) takeScores(scored, scores);
      if (end === placed.row.tokens.length) accept(placed, next === undefined ? [] : [next]);
      else placed.row.onProgress?.(end);
    }
    onPass();
  }

  async function decode(wave: Wave, rows: readonly PlacedRow[]): Promise<void> {
    const steps = rows.reduce(
      (fewest, { row, reply }) => Math.min(fewest, row.generate - reply.generated.length),
      backend.capacity().steps(rows.length),
    );
    const inputs = rows.map(({ row, sequence, reply: { generated } }) => ({
      sequence,
      position: row.tokens.length + generated.length - 1,
      token: generated[generated.length - 1],
      sampling: row.sampling,
    }));
    for (const [i, tokens] of (await wave.decode(inputs, steps)).entries()) accept(rows[i], tokens);
    onPass();
  }

  const wave = await turn(() => backend.open(plan.rows.map(({ sequence }) => sequence)));
  try {
    for (const spans of planPasses(plan.rows, backend.capacity().tokens)) await turn(() => prefill(wave, spans));
    while (live.size > 0) {
      const size = evenSize(live.size, backend.capacity().tokens);
      for (const rows of cut([...live], size, () => 1)) await turn(() => decode(wave, rows));
    }
  } finally {
    wave.close();
  }
}
