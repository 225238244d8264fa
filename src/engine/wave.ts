/** Runs one wave: its prompts pass by pass, then its replies, dropping each row as it finishes. */
import { type Backend, NON_FINITE_TOKEN, type Pass, type Sequence, type Wave } from './backend.ts';
import { concatenate, cut, evenSize } from './batches.ts';
import { planPasses, type Stretch, type WavePlan } from './plan.ts';
import { type Portion, portionOf, takeReadings } from './readings.ts';
import type { Row } from './rows.ts';
import type { Turn } from './turns.ts';
import type { Reply } from './types.ts';
import { nonFiniteError } from './validate.ts';

export interface WaveContext {
  backend: Backend;
  turn: Turn;
  finish(row: Row, reply: Reply): void;
  /** Called after each pass or decode. */
  onBatch(): void;
}

interface LiveRow {
  row: Row;
  sequence: Sequence;
  reply: Reply;
}

function entryOf(stretches: readonly Stretch[]): Pass['entry'] {
  const layer = stretches[0].row.entry?.layer;
  if (layer === undefined) return undefined;
  const residuals = stretches.flatMap(({ row, start, end }) => row.entry?.residuals.slice(start, end) ?? []);
  return { layer, residuals: concatenate(residuals) };
}

function endsPrompt({ row, end }: Stretch): boolean {
  return end === row.tokens.length;
}

export async function runWave(plan: WavePlan, { backend, turn, finish, onBatch }: WaveContext): Promise<void> {
  const live = new Map<Row, LiveRow>();
  for (const { row, sequence, isPrefix } of plan.stretches)
    if (!isPrefix) live.set(row, { row, sequence, reply: { generated: [], readings: row.taps.map(() => []) } });

  /** Takes a row's next tokens, and drops the row if they end its reply. */
  function accept({ row, reply }: LiveRow, tokens: readonly number[]): void {
    const stop = tokens.findIndex((token) => row.stopTokens.includes(token));
    for (const token of stop < 0 ? tokens : tokens.slice(0, stop)) {
      if (token === NON_FINITE_TOKEN) throw nonFiniteError();
      row.onToken?.(reply.generated.length, token);
      reply.generated.push(token);
    }
    row.onProgress?.(row.tokens.length + reply.generated.length);
    if (stop < 0 && reply.generated.length < row.generate) return;
    live.delete(row);
    finish(row, reply);
  }

  function portionsOf({ row, isPrefix, start, end }: Stretch): Portion[] {
    if (isPrefix) return [];
    const { readings } = (live.get(row) as LiveRow).reply;
    return row.taps.flatMap((tap, i) => portionOf(tap, readings[i], end - start, row.tokens.length - end));
  }

  async function prefill(wave: Wave, stretches: readonly Stretch[]): Promise<void> {
    const portions = stretches.map(portionsOf);
    const spans = stretches.map((stretch, i) => ({
      sequence: stretch.sequence,
      position: stretch.start,
      tokens: stretch.row.tokens.slice(stretch.start, stretch.end),
      probes: portions[i].map(({ probe }) => probe),
      choose: endsPrompt(stretch) && stretch.row.generate > 0 ? { sampling: stretch.row.sampling } : undefined,
    }));
    const outputs = await wave.prefill({ spans, entry: entryOf(stretches), lastLayer: plan.lastLayer });
    const probed = outputs.flatMap(({ readings }, i) => readings.map((values, j) => ({ ...portions[i][j], values })));
    await takeReadings(backend, probed);
    for (const [i, stretch] of stretches.entries()) {
      const { next } = outputs[i];
      if (endsPrompt(stretch)) accept(live.get(stretch.row) as LiveRow, next === undefined ? [] : [next]);
      else stretch.row.onProgress?.(stretch.end);
    }
    onBatch();
  }

  async function decode(wave: Wave, batch: readonly LiveRow[]): Promise<void> {
    const steps = batch.reduce(
      (fewest, { row, reply }) => Math.min(fewest, row.generate - reply.generated.length),
      backend.capacity().steps(batch.length),
    );
    const inputs = batch.map(({ row, sequence, reply: { generated } }) => ({
      sequence,
      position: row.tokens.length + generated.length - 1,
      token: generated[generated.length - 1],
      sampling: row.sampling,
    }));
    const chosen = await wave.decode(inputs, steps);
    for (const [i, tokens] of chosen.entries()) accept(batch[i], tokens);
    onBatch();
  }

  const wave = await turn(() => backend.open(plan.stretches.map(({ sequence }) => sequence)));
  try {
    for (const pass of planPasses(plan.stretches, backend.capacity().tokens)) await turn(() => prefill(wave, pass));
    while (live.size > 0) {
      const size = evenSize(live.size, backend.capacity().tokens);
      for (const batch of cut([...live.values()], size, () => 1)) await turn(() => decode(wave, batch));
    }
  } finally {
    wave.close();
  }
}
