/**
 * The engine over any back end. It has four nouns:
 * - A row is one sequence of tokens under one list of edits (rows.ts).
 * - A wave is as many rows as fit the key-value cache together (plan.ts).
 * - A pass is one trip through the blocks, for as many of a wave's tokens as fit (backend.ts).
 * - A span is one row's part of a pass (backend.ts).
 */
import { type Backend, Interrupted } from '../backend.ts';
import { type CompiledEdits, createCompiler } from '../program.ts';
import { parseRequests } from '../request.ts';
import type { OpenEngine, Reply, Request, RunOptions } from '../types.ts';
import { validate } from '../validate.ts';
import { collector, inBatches } from './collect.ts';
import { readoutsOf } from './contributions.ts';
import { explainNonFinite, NonFinite } from './non-finite.ts';
import { planWaves } from './plan.ts';
import { shareBlocks } from './reuse.ts';
import { mergeEqualRows, type Row, referenceRows } from './rows.ts';
import { sourceRows } from './sources.ts';
import { tapPlanner } from './taps.ts';
import { Turns } from './turns.ts';
import { runWave } from './wave.ts';

/** Interruptions with no row finished between them. Enough to halve any capacity to nothing. */
const MOST_INTERRUPTIONS = 20;

export function createEngine(backend: Backend, stopTokens: readonly number[] = []): OpenEngine {
  const { spec } = backend;
  const turns = new Turns();

  async function run(given: readonly Request[], options: RunOptions): Promise<Reply[]> {
    options.signal?.throwIfAborted();
    const requests = parseRequests(given);
    for (const request of requests) validate(request, spec);
    const readouts = await readoutsOf(requests, spec, backend.weights);
    const { replies, promptRow, replyRows, report } = collector(requests, stopTokens, options);

    /** Merge, share, plan, run. Each row hands its answer to the collector as it finishes. */
    async function compute(rows: readonly Row[], unedited: CompiledEdits): Promise<void> {
      if (rows.length === 0) return;
      const distinct = mergeEqualRows(rows);
      await compute(sourceRows(distinct, spec), unedited);
      await compute(distinct.flatMap(referenceRows), unedited);
      for (const ready of shareBlocks(distinct, unedited, backend)) await runInWaves(ready, options, report);
    }

    try {
      for (const batch of inBatches(requests, backend)) {
        // A compiler holds its patches' values, so each batch has its own.
        const compile = createCompiler(spec);
        const tools = { compile, planTap: tapPlanner(backend, compile, readouts) };
        for (const rowsOf of [promptRow, replyRows])
          await compute(
            batch.flatMap((index) => rowsOf(index, tools)),
            compile([]),
          );
      }
    } catch (error) {
      if (!(error instanceof NonFinite)) throw error;
      throw await explainNonFinite(error, spec, (row) => runInWaves([row], options, () => {}));
    }
    return replies;
  }

  /** When the back end is interrupted, the rows that are left are planned again, for what it can now take. */
  async function runInWaves(rows: readonly Row[], options: RunOptions, onPass: () => void): Promise<void> {
    const left = new Set(rows);
    let interruptions = 0;
    function finish(row: Row, reply: Reply): void {
      if (left.delete(row)) interruptions = 0;
      row.onFinish(reply);
    }
    const context = { backend, turn: turns.forPass(options), finish, onPass };
    while (left.size > 0) {
      try {
        for (const wave of planWaves([...left], spec, backend.capacity().slots))
          await turns.forWave(options)(() => runWave(wave, context));
      } catch (error) {
        if (!(error instanceof Interrupted) || ++interruptions > MOST_INTERRUPTIONS) throw error;
      }
    }
  }

  return {
    run: (requests, options = {}) =>
      options.interactive ? turns.ahead(run(requests, options)) : run(requests, options),
    async close() {
      await turns.close();
      await backend.close();
    },
  };
}
