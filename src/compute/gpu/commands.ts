/** A list of dispatches, bound once and submitted any number of times. */
import { range } from 'd3';
import { type BoundList, LONGEST_LIST } from './bindings.ts';
import type { Device } from './device.ts';
import type { Kernel } from './kernel.ts';

export interface Dispatch {
  kernel: Kernel;
  /** Up to 64 words for the uniform at binding 0. Pass an `f32` through `floatBits`. */
  params: readonly number[];
  /** Bindings 1 onward. */
  buffers: readonly GPUBuffer[];
  /** Workgroups: at most 65,535 a dimension. */
  grid: readonly [x: number, y?: number, z?: number];
  /** Arithmetic, where there is much of it: long lists are cut into several submits by this. */
  flop?: number;
  /** It may be cut along y, if it is too long for one submit. One more param then tells it where along y it starts. */
  divisible?: boolean;
  /** Its line in a profile; the kernel's name by default. */
  label?: string;
}

interface Bound extends Dispatch {
  pipeline: GPUComputePipeline;
  bindings: GPUBindGroup;
  list: BoundList;
}

/** The same work, in dispatches of at most this much arithmetic where it can be cut. */
function divided(dispatch: Dispatch, mostFlop: number): Dispatch[] {
  const { params, grid, flop = 0, divisible } = dispatch;
  if (!divisible || flop <= mostFlop) return [dispatch];
  const [x, y = 1, z] = grid;
  const each = Math.ceil(y / Math.ceil(flop / mostFlop));
  return range(0, y, each).map((first) => {
    const count = Math.min(each, y - first);
    return { ...dispatch, params: [...params, first], grid: [x, count, z], flop: (flop * count) / y };
  });
}

export class Commands {
  static async bind(device: Device, whole: readonly Dispatch[]): Promise<Commands> {
    const dispatches = whole.flatMap((dispatch) => divided(dispatch, device.speed * device.submitSeconds));
    const pipelines = await Promise.all(dispatches.map(({ kernel }) => device.pipeline(kernel)));
    const ready = dispatches.map((dispatch, index) => ({ ...dispatch, pipeline: pipelines[index] }));
    const bound = range(0, ready.length, LONGEST_LIST).flatMap((first) => {
      const some = ready.slice(first, first + LONGEST_LIST);
      const list = device.bindings.bind(some);
      return some.map((dispatch, index) => ({ ...dispatch, bindings: list.groups[index], list }));
    });
    return new Commands(device, bound);
  }

  private constructor(
    private readonly device: Device,
    private readonly dispatches: readonly Bound[],
  ) {}

  /** Queues the dispatches, in order, and returns at once. Errors surface at the device's next `read` or `finish`. */
  submit(): void {
    let first = 0;
    let flop = 0;
    this.dispatches.forEach((dispatch, index) => {
      flop += dispatch.flop ?? 0;
      if (flop < this.device.speed * this.device.submitSeconds && this.dispatches[index + 1]?.list === dispatch.list)
        return;
      this.submitTogether(this.dispatches.slice(first, index + 1));
      first = index + 1;
      flop = 0;
    });
  }

  private submitTogether(dispatches: readonly Bound[]): void {
    const { raw, profiler } = this.device;
    dispatches[0].list.load();
    const encoder = raw.createCommandEncoder();
    // Timestamps belong to passes, so a profile needs a pass for each dispatch.
    for (const group of profiler ? dispatches.map((dispatch) => [dispatch]) : [dispatches]) {
      const pass = encoder.beginComputePass(profiler?.timed(group[0].label ?? group[0].kernel.name));
      for (const { pipeline, bindings, grid } of group) {
        pass.setPipeline(pipeline);
        pass.setBindGroup(0, bindings);
        pass.dispatchWorkgroups(...grid);
      }
      pass.end();
    }
    raw.queue.submit([encoder.finish()]);
  }
}

/** Queues dispatches that are needed once. */
export async function submit(device: Device, dispatches: readonly Dispatch[]): Promise<void> {
  (await Commands.bind(device, dispatches)).submit();
}
