/** Who uses the back end next. It does one thing at a time, and holds at most one long wave and one interactive wave. */

import pLimit from 'p-limit';
import { pause } from '../../base/waiting.ts';
import type { RunOptions } from '../types.ts';

/** Runs some work when its turn comes. */
export type Turn = <Result>(work: () => Promise<Result>) => Promise<Result>;

/** After this much work the thread pauses, for a hundredth as long. */
const WORK_BETWEEN_PAUSES_MS = 40;
const LONGEST_PAUSE_MS = 20;

export class Turns {
  private readonly backend = pLimit(1);
  private readonly longWaves = pLimit(1);
  private readonly interactiveWaves = pLimit(1);
  private readonly interactiveRuns = new Set<Promise<unknown>>();
  private workedMs = 0;
  private closed = false;

  /** Other runs wait between their passes until this one is over. */
  async ahead<Result>(run: Promise<Result>): Promise<Result> {
    this.interactiveRuns.add(run);
    try {
      return await run;
    } finally {
      this.interactiveRuns.delete(run);
    }
  }

  forWave({ interactive }: RunOptions): Turn {
    return interactive ? this.interactiveWaves : this.longWaves;
  }

  forPass({ interactive, signal }: RunOptions): Turn {
    return async (work) => {
      await this.rest();
      while (!interactive && this.interactiveRuns.size > 0) await Promise.allSettled(this.interactiveRuns);
      return this.backend(() => {
        signal?.throwIfAborted();
        if (this.closed) throw new Error('The model was unloaded before the run finished.');
        const start = performance.now();
        return work().finally(() => {
          this.workedMs += performance.now() - start;
        });
      });
    };
  }

  /** Fails every run at its next pass, and waits until their waves are closed. */
  async close(): Promise<void> {
    this.closed = true;
    await Promise.all([this.longWaves(() => {}), this.interactiveWaves(() => {})]);
  }

  /** WebAssembly never returns to the event loop by itself, so a worker would hear neither Cancel nor its storage. */
  private async rest(): Promise<void> {
    if (this.workedMs < WORK_BETWEEN_PAUSES_MS) return;
    const milliseconds = Math.min(this.workedMs / 100, LONGEST_PAUSE_MS);
    this.workedMs = 0;
    await pause(milliseconds);
  }
}
