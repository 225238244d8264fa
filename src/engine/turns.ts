/** Who uses the back end next. It does one thing at a time, and holds at most one long wave and one interactive wave. */
import pLimit from 'p-limit';
import type { RunOptions } from './types.ts';

/** Runs some work when its turn comes. */
export type Turn = <Result>(work: () => Promise<Result>) => Promise<Result>;

/** The longest that work may keep the thread from its messages, beyond one batch. */
const BREATH_MS = 40;

export class Turns {
  private readonly backend = pLimit(1);
  private readonly longWaves = pLimit(1);
  private readonly interactiveWaves = pLimit(1);
  private readonly interactiveRuns = new Set<Promise<unknown>>();
  private lastBreath = performance.now();
  private closed = false;

  /** Other runs wait between their batches until this one is over. */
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

  forBatch({ interactive, signal }: RunOptions): Turn {
    return async (work) => {
      await this.breathe();
      while (!interactive && this.interactiveRuns.size > 0) await Promise.allSettled(this.interactiveRuns);
      return this.backend(() => {
        signal?.throwIfAborted();
        if (this.closed) throw new Error('The model was unloaded before the run finished.');
        return work();
      });
    };
  }

  /** Fails every run at its next batch, and waits until their waves are closed. */
  async close(): Promise<void> {
    this.closed = true;
    await Promise.all([this.longWaves(() => {}), this.interactiveWaves(() => {})]);
  }

  /** WebAssembly never returns to the event loop by itself, so a worker would not hear Cancel. */
  private async breathe(): Promise<void> {
    if (performance.now() - this.lastBreath < BREATH_MS) return;
    await new Promise((resolve) => setTimeout(resolve));
    this.lastBreath = performance.now();
  }
}
