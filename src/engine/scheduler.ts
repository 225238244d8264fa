/** The engine over any back end: requests become rows, equal work is merged, and the rest runs in waves. */
import { sum } from 'd3';
import { type Backend, Interrupted } from './backend.ts';
import { cut } from './batches.ts';
import { Job } from './job.ts';
import { measuring } from './measure.ts';
import { planWaves } from './plan.ts';
import { createCompiler } from './program.ts';
import { reusingBlocks } from './reuse.ts';
import { mergeEqualRows, type Row, type RunRows } from './rows.ts';
import { Turns } from './turns.ts';
import type { OpenEngine, Reply, Request, RunOptions } from './types.ts';
import { validate } from './validate.ts';
import { runWave } from './wave.ts';

/** Interruptions in a row, with no row finished between them. Enough to halve any capacity to nothing. */
const MOST_INTERRUPTIONS = 20;

/** Runs rows in waves. When the back end is interrupted, those left are planned again for what it can now take. */
function inWaves(backend: Backend, turns: Turns, options: RunOptions, onBatch: () => void): RunRows {
  return async (rows) => {
    const left = new Set(rows);
    let interruptions = 0;
    function finish(row: Row, reply: Reply): void {
      left.delete(row);
      interruptions = 0;
      row.onFinish(reply);
    }
    const context = { backend, turn: turns.forBatch(options), finish, onBatch };
    while (left.size > 0) {
      try {
        for (const plan of planWaves([...left], backend.spec.layers, backend.capacity().slots))
          await turns.forWave(options)(() => runWave(plan, context));
      } catch (error) {
        if (!(error instanceof Interrupted) || ++interruptions > MOST_INTERRUPTIONS) throw error;
      }
    }
  };
}

export function createEngine(backend: Backend, stopTokens: readonly number[] = []): OpenEngine {
  const { spec } = backend;
  const turns = new Turns();

  async function run(requests: readonly Request[], options: RunOptions): Promise<Reply[]> {
    options.signal?.throwIfAborted();
    for (const request of requests) validate(request, spec);
    const compile = createCompiler(spec);
    const jobs = requests.map((request, index) => new Job(request, compile(request.edits ?? []), index, options));
    const total = sum(jobs, (job) => job.length * job.stages);
    function reportProgress(): void {
      const done = sum(jobs, (job) => job.done);
      options.onProgress?.(done, total);
    }

    const runDistinct = reusingBlocks(inWaves(backend, turns, options, reportProgress), compile([]), spec.width);
    const measure = measuring((rows) => runDistinct(mergeEqualRows(rows)), compile, spec.width);
    // A second stage follows its first within a few waves, so that a stopped run loses little.
    for (const batch of cut(jobs, 4 * backend.capacity().slots, (job) => (job.stages - 1) * job.length)) {
      await measure(batch.map((job) => job.firstStage(stopTokens)));
      await measure(batch.filter((job) => job.needsSecondStage()).map((job) => job.secondStage()));
    }
    return jobs.map((job) => job.reply);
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
