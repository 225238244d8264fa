/** Takes a pass's taps. Readings gather in the scratch buffer, which is read out whenever it is full. */

import { group } from 'd3';
import type { Arena } from '../../compute/gpu/arena.ts';
import { type Dispatch, submit } from '../../compute/gpu/commands.ts';
import type { PassRead, Span, SpanTap } from '../backend.ts';
import { splitRows } from '../batches.ts';
import type { Reads, Watcher } from './forward.ts';
import { packRows } from './layout.ts';
import type { DeviceModel } from './model.ts';

/** One token's row of one reading; of attention, one head's part of that row. */
interface Read {
  tap: SpanTap;
  token: number;
  part: number;
  target: Float32Array;
}

/** As many reads as fit the scratch buffer, and the dispatch after which it must be read out. */
interface Load {
  reads: Read[];
  values: number;
  last?: Dispatch;
}

const MOST_READS = 65_535;

/** When in a block a tap is taken. */
function momentOf({ site, when, read }: SpanTap): string {
  return `${site} ${read.kind === 'attention' || read.kind === 'heads' ? read.kind : when}`;
}

export class Reader implements Watcher {
  /** `[span][tap]`, filled by `run`. */
  readonly readings: Float32Array[][];
  private readonly reads: Map<string, Read[]>;
  private readonly firstDirections = new Map<PassRead, number>();
  private readonly directions: GPUBuffer;
  private readonly loads: Load[] = [{ reads: [], values: 0 }];

  constructor(
    private readonly model: DeviceModel,
    private readonly arena: Arena,
    private readonly scratch: GPUBuffer,
    spans: readonly Span[],
  ) {
    const reads: Read[] = [];
    let end = 0;
    this.readings = spans.map(({ tokens, taps }) => {
      end += tokens.length;
      return taps.map((tap) => {
        const parts = tap.read.kind === 'attention' ? tap.read.heads : 1;
        const columns = this.lengthOf(tap.read);
        const reading = new Float32Array(tap.count * parts * columns);
        for (const [i, target] of splitRows(reading, columns).entries())
          reads.push({ tap, token: end - tap.count + Math.floor(i / parts), part: i % parts, target });
        return reading;
      });
    });
    this.reads = group(reads, ({ tap }) => momentOf(tap));
    this.directions = this.uploadDirections(reads.map(({ tap }) => tap.read));
  }

  activation(site: number, when: SpanTap['when'], buffer: GPUBuffer, stride: number): Dispatch[] {
    return this.take(`${site} ${when}`, (reads) => [this.copy(reads, buffer, stride)]);
  }

  heads(site: number, kind: 'attention' | 'heads', dispatches: (reads: Reads) => Dispatch[]): Dispatch[] {
    return this.take(`${site} ${kind}`, dispatches);
  }

  /** Copies these tokens' rows of `from` to the first rows of `to`. */
  gather(tokens: readonly number[], from: GPUBuffer, to: GPUBuffer): Dispatch {
    const stride = this.model.layout.stream;
    const words: number[] = [];
    for (const [row, token] of tokens.entries()) words.push(token, row * stride, 0, -stride);
    return this.copy(this.upload(words, to), from, stride);
  }

  /** Submits dispatches that were planned with this watcher, stopping to collect each load. */
  async run(dispatches: readonly Dispatch[]): Promise<void> {
    const { device } = this.model;
    let first = 0;
    for (const { reads, values, last } of this.loads) {
      if (!last) continue;
      const end = dispatches.indexOf(last) + 1;
      await submit(device, dispatches.slice(first, end));
      first = end;
      const scratch = new Float32Array(await device.read(this.scratch, 4 * values));
      let at = 0;
      for (const { target } of reads) {
        target.set(scratch.subarray(at, at + target.length));
        at += target.length;
      }
    }
    await submit(device, dispatches.slice(first));
  }

  private get load(): Load {
    return this.loads[this.loads.length - 1];
  }

  private take(moment: string, dispatchesFor: (reads: Reads) => Dispatch[]): Dispatch[] {
    const dispatches: Dispatch[] = [];
    let words: number[] = [];
    const endDispatch = (): void => {
      if (words.length === 0) return;
      dispatches.push(...dispatchesFor(this.upload(words, this.scratch)));
      this.load.last = dispatches.at(-1);
      words = [];
    };
    for (const item of this.reads.get(moment) ?? []) {
      if (4 * (this.load.values + item.target.length) > this.scratch.size || this.load.reads.length === MOST_READS) {
        endDispatch();
        this.loads.push({ reads: [], values: 0 });
      }
      words.push(item.token, this.load.values, ...this.detailsOf(item));
      this.load.reads.push(item);
      this.load.values += item.target.length;
    }
    endDispatch();
    return dispatches;
  }

  private lengthOf(read: PassRead): number {
    if (read.kind === 'vectors') return read.columns.count;
    if (read.kind === 'projections') return read.directions.length + 1;
    return read.kind === 'attention' ? read.keys : this.model.spec.heads;
  }

  /** The last two words of a `Read`, in read.wgsl, pattern.wgsl or writes.wgsl. */
  private detailsOf({ tap: { read }, part }: Read): [number, number] {
    if (read.kind === 'vectors') return [read.columns.first, -read.columns.count];
    if (read.kind === 'attention') return [read.firstHead + part, read.keys];
    return [this.firstDirections.get(read) ?? 0, read.kind === 'heads' ? 1 : read.directions.length];
  }

  private upload(words: number[], output: GPUBuffer): Reads {
    return {
      table: this.arena.upload(Int32Array.from(words)),
      count: words.length / 4,
      directions: this.directions,
      output,
    };
  }

  private copy({ table, count, directions, output }: Reads, activation: GPUBuffer, stride: number): Dispatch {
    return {
      kernel: this.model.kernels.read,
      params: [stride],
      buffers: [table, directions, activation, output],
      grid: [count],
    };
  }

  /** Lists of the same vectors share one copy, even when each request brings its own list. */
  private uploadDirections(reads: readonly PassRead[]): GPUBuffer {
    const rows: Float32Array[] = [];
    const starts = new Map<Float32Array, number>();
    for (const read of reads) {
      if (read.kind === 'vectors' || read.kind === 'attention' || this.firstDirections.has(read)) continue;
      const directions = read.kind === 'heads' ? [read.direction] : read.directions;
      const seen = starts.get(directions[0]) ?? rows.length;
      const first = directions.every((direction, index) => rows[seen + index] === direction) ? seen : rows.length;
      if (first === rows.length) for (const direction of directions) rows.push(direction);
      starts.set(directions[0], first);
      this.firstDirections.set(read, first);
    }
    return this.arena.upload(packRows(rows, this.model.layout.stream));
  }
}
