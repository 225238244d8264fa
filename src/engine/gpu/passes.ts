/** The two things that a wave does: read prompts, and write tokens. */

import { sum } from 'd3';
import { withArena } from '../../compute/gpu/arena.ts';
import { Commands, type Dispatch, submit } from '../../compute/gpu/commands.ts';
import type { DecodeRow, Pass, SpanOutput } from '../backend.ts';
import { allocateCache } from './cache.ts';
import { forward } from './forward.ts';
import { chooseTokens, throughHead } from './head.ts';
import { packRows } from './layout.ts';
import type { DeviceModel } from './model.ts';
import { Reader } from './reader.ts';
import { packTokens } from './rows.ts';
import { allocateTables, type WaveTables } from './tables.ts';
import type { Workspace } from './workspace.ts';

export interface WaveState {
  model: DeviceModel;
  workspace: Workspace;
  tables: WaveTables;
}

/** FLOP a second. No adapter is slower: a tiny pass only seems so, for its round trip. */
const LEAST_SPEED = 5e8;

function keysOf(rows: readonly DecodeRow[]): number {
  return sum(rows, ({ position }) => position + 1);
}

/** Runs `work`, which waits for the dispatches, and keeps the speed that it shows. */
async function measured<T>(
  { device }: DeviceModel,
  dispatches: readonly Dispatch[],
  times: number,
  work: () => Promise<T>,
): Promise<T> {
  const start = performance.now();
  const result = await work();
  const seconds = Math.max(1, performance.now() - start) / 1000;
  device.speed = Math.max(LEAST_SPEED, device.speed / 2, (times * sum(dispatches, ({ flop }) => flop)) / seconds);
  return result;
}

/** Fills the stream. Hundreds of patches start from one prompt's residuals, so each is sent once and copied there. */
function enter({ model, workspace }: WaveState, reader: Reader, residuals: readonly Float32Array[]): Dispatch {
  const distinct = [...new Set(residuals)];
  const places = new Map(distinct.map((row, place) => [row, place]));
  model.device.write(workspace.normed, packRows(distinct, model.layout.stream));
  const rows = residuals.map((row) => places.get(row) ?? 0);
  return reader.gather(rows, workspace.normed, workspace.stream);
}

export function prefill(state: WaveState, { spans, entry, lastLayer }: Pass): Promise<SpanOutput[]> {
  const { model, workspace, tables } = state;
  const { device } = model;
  const rows: DecodeRow[] = [];
  const choosing: number[] = [];
  const scoring: number[] = [];
  for (const { sequence, position, tokens, score = [], choose } of spans) {
    for (const [offset, token] of tokens.entries())
      rows.push({ sequence, position: position + offset, token, sampling: choose?.sampling });
    for (const place of score.keys()) scoring.push(rows.length - score.length + place);
    if (choose) choosing.push(rows.length - 1);
  }
  device.write(workspace.rows, packTokens(rows, tables.programs));

  return withArena(device, async (arena) => {
    const reader = new Reader(model, arena, workspace.scratch, spans);
    const blocks = forward(
      { ...state, tokens: rows.length, keys: keysOf(rows), watch: reader },
      lastLayer,
      entry?.layer,
    );
    if (entry) blocks.unshift(enter(state, reader, entry.residuals));
    const chosen = arena.buffer(4 * choosing.length);
    const scores = scoring.length > 0 ? arena.buffer(4 * scoring.length) : undefined;
    const head: Dispatch[] = [];
    if (scores) {
      const tokens = arena.upload(Uint32Array.from(spans.flatMap(({ score = [] }) => score)));
      const lens = { readings: scoring.length, columns: 1, input: workspace.products, tokens, output: scores };
      head.push(reader.gather(scoring, workspace.normed, workspace.products));
      head.push(...throughHead(model, workspace, { kind: 'scores', ...lens }));
    }
    if (choosing.length > 0) {
      const last = choosing.map((token) => rows[token]);
      const table = arena.upload(packTokens(last, tables.programs));
      head.push(reader.gather(choosing, workspace.normed, workspace.products));
      head.push(...chooseTokens(model, workspace, { rows: last, input: workspace.products, table, chosen }));
    }
    const [tokens, values] = await measured(model, [...blocks, ...head], 1, async () => {
      await reader.run(blocks);
      await submit(device, head);
      const scored = scores && new Float32Array(await device.read(scores));
      return [scored && choosing.length === 0 ? [] : new Int32Array(await device.read(chosen)), scored] as const;
    });
    let [next, end] = [0, 0];
    return spans.map(({ choose, score }, span) => {
      end += score?.length ?? 0;
      const own = score && values?.subarray(end - score.length, end);
      return { readings: reader.readings[span], scores: own, next: choose && tokens[next++] };
    });
  });
}

/** One for each tiling. */
const TYPICAL_ROWS = [2048, 300, 24, 4, 1];

/** Starts to compile the kernels of usual passes, side by side. A first run would wait for them one after another. */
export function precompile(model: DeviceModel, workspace: Workspace): void {
  const cache = allocateCache(model, 1);
  const nowhere = { start: 0, length: 1 };
  const sequence = { shared: nowhere, own: nowhere, program: [] };
  const tables = allocateTables(cache.arena, model, cache, [sequence]);
  const { normed: input, rows: table } = workspace;
  const dispatches = TYPICAL_ROWS.flatMap((tokens) => {
    const rows = Array<DecodeRow>(tokens).fill({ sequence, position: 0, token: 0 });
    return [
      ...forward({ model, workspace, tables, tokens, keys: 0 }, model.spec.layers - 1),
      ...chooseTokens(model, workspace, { rows, input, table, chosen: table }),
      ...throughHead(model, workspace, {
        kind: 'scores',
        readings: tokens,
        columns: 1,
        input,
        tokens: table,
        output: table,
      }),
    ];
  });
  cache.arena.free();
  model.device.precompile(dispatches.map(({ kernel }) => kernel));
}

/** The device feeds each token back itself, so every step is the same commands. */
export function decode(state: WaveState, rows: readonly DecodeRow[], steps: number): Promise<number[][]> {
  const { model, workspace, tables } = state;
  const { device } = model;
  device.write(workspace.rows, packTokens(rows, tables.programs, steps));
  return withArena(device, async (arena) => {
    const chosen = arena.buffer(4 * rows.length * steps);
    const dispatches = [
      ...forward({ ...state, tokens: rows.length, keys: keysOf(rows) }, model.spec.layers - 1),
      ...chooseTokens(model, workspace, { rows, input: workspace.normed, table: workspace.rows, chosen }),
    ];
    const step = await Commands.bind(device, dispatches);
    const tokens = await measured(model, dispatches, steps, async () => {
      for (let taken = 0; taken < steps; taken++) step.submit();
      return new Int32Array(await device.read(chosen));
    });
    return rows.map((_, row) => [...tokens.subarray(row * steps, (row + 1) * steps)]);
  });
}
