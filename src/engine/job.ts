import type { Measurement } from './measure.ts';
import type { CompiledEdits } from './program.ts';
import type { Reply, Request, RunOptions, Tap } from './types.ts';

function readsGenerated(tap: Tap): boolean {
  return tap.positions === 'generated';
}

/** A request on its way to a reply: its prompt and generation, then a further pass if it taps generated positions. */
export class Job {
  readonly reply: Reply;
  /** The tokens of one stage, if the reply runs to its full length. */
  readonly length: number;
  readonly stages: number;
  /** Tokens done, of `length * stages`. */
  done = 0;
  private readonly taps: readonly Tap[];
  private tokensTold = 0;

  constructor(
    private readonly request: Request,
    private readonly edits: CompiledEdits,
    private readonly index: number,
    private readonly options: RunOptions,
  ) {
    this.taps = request.taps ?? [];
    this.reply = { generated: [], readings: this.taps.map(() => []) };
    this.length = request.tokens.length + (request.generate ?? 0);
    this.stages = this.taps.some(readsGenerated) ? 2 : 1;
  }

  firstStage(stopTokens: readonly number[]): Measurement {
    const { tokens, generate = 0, sampling, stop = true } = this.request;
    const taps = this.taps.filter((tap) => !readsGenerated(tap));
    return {
      tokens,
      edits: this.edits,
      taps: taps.map((tap) => ({ tap, count: tap.positions === 'all' ? tokens.length : 1 })),
      generate,
      sampling,
      stopTokens: stop ? stopTokens : [],
      onProgress: (done) => this.reach(done),
      onToken: (place, token) => {
        if (place < this.tokensTold) return;
        this.tokensTold++;
        this.options.onToken?.(this.index, token);
      },
      onFinish: ({ generated, readings }) => {
        this.reply.generated = generated;
        this.keep(readings, (tap) => !readsGenerated(tap));
        this.reach(this.length);
        if (!this.needsSecondStage()) this.finish();
      },
    };
  }

  needsSecondStage(): boolean {
    return this.stages === 2 && this.reply.generated.length > 0;
  }

  secondStage(): Measurement {
    const { generated } = this.reply;
    return {
      tokens: [...this.request.tokens, ...generated],
      edits: this.edits,
      taps: this.taps.filter(readsGenerated).map((tap) => ({ tap, count: generated.length })),
      generate: 0,
      stopTokens: [],
      onProgress: (done) => this.reach(this.length + done),
      onFinish: ({ readings }) => {
        this.keep(readings, readsGenerated);
        this.finish();
      },
    };
  }

  private keep(readings: Reply['readings'], wasRead: (tap: Tap) => boolean): void {
    let next = 0;
    for (const [place, tap] of this.taps.entries()) if (wasRead(tap)) this.reply.readings[place] = readings[next++];
  }

  private reach(done: number): void {
    this.done = Math.max(this.done, done);
  }

  private finish(): void {
    this.reach(this.length * this.stages);
    this.options.onReply?.(this.index, this.reply);
  }
}
