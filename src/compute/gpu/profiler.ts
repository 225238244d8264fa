/** Where the GPU's time goes, by timestamp queries. */
import type { Device } from './device.ts';

export interface ProfileLine {
  label: string;
  dispatches: number;
  milliseconds: number;
}

/** The most that one query set holds, at two queries a pass. */
const PASSES_A_SET = 2048;

export class Profiler {
  private readonly sets: { queries: GPUQuerySet; labels: string[] }[] = [];

  constructor(private readonly device: Device) {}

  /** Describes a pass whose time counts towards `label`. */
  timed(label: string): GPUComputePassDescriptor {
    let set = this.sets.at(-1);
    if (!set || set.labels.length === PASSES_A_SET) {
      set = { queries: this.device.raw.createQuerySet({ type: 'timestamp', count: 2 * PASSES_A_SET }), labels: [] };
      this.sets.push(set);
    }
    const start = 2 * (set.labels.push(label) - 1);
    return {
      timestampWrites: { querySet: set.queries, beginningOfPassWriteIndex: start, endOfPassWriteIndex: start + 1 },
    };
  }

  /** The passes timed since the last report, slowest label first. */
  async report(): Promise<ProfileLine[]> {
    const { device } = this;
    const lines = new Map<string, ProfileLine>();
    for (const { queries, labels } of this.sets.splice(0)) {
      const resolved = device.buffer(16 * labels.length, GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC);
      const encoder = device.raw.createCommandEncoder();
      encoder.resolveQuerySet(queries, 0, 2 * labels.length, resolved, 0);
      device.raw.queue.submit([encoder.finish()]);
      const nanoseconds = new BigInt64Array(await device.read(resolved));
      device.free(resolved);
      queries.destroy();
      labels.forEach((label, pass) => {
        const line = lines.get(label) ?? { label, dispatches: 0, milliseconds: 0 };
        line.dispatches += 1;
        line.milliseconds += Number(nanoseconds[2 * pass + 1] - nanoseconds[2 * pass]) / 1e6;
        lines.set(label, line);
      });
    }
    return [...lines.values()].sort((a, b) => b.milliseconds - a.milliseconds);
  }
}
