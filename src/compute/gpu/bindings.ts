/**
 * Bind groups, kept from pass to pass, since making one costs more than a small dispatch takes. Each has a slot for its params in
 * one uniform buffer. Writes to a queue keep their order with submits, so lists of dispatches can take turns at the slots.
 */

export interface Bindable {
  pipeline: GPUComputePipeline;
  params: readonly number[];
  buffers: readonly GPUBuffer[];
}

export interface BoundList {
  groups: GPUBindGroup[];
  /** Puts the list's params in their slots, unless they are still there. */
  load(): void;
}

/** WebGPU's default alignment for a uniform. */
const SLOT_BYTES = 256;
export const LONGEST_LIST = 1024;
const SLOTS = 2 * LONGEST_LIST;
export const PARAMS_BYTES = SLOTS * SLOT_BYTES;

export class Bindings {
  /** By pipeline and buffers. A list that repeats those needs a slot for each time. */
  private readonly known = new Map<string, { slot: number; group: GPUBindGroup }[]>();
  private readonly ids = new WeakMap<object, number>();
  private readonly layouts = new WeakMap<GPUComputePipeline, GPUBindGroupLayout>();
  private readonly words = new Uint32Array(PARAMS_BYTES / 4);
  private lastId = 0;
  private slots = 0;
  private loaded?: readonly Bindable[];

  constructor(
    private readonly device: GPUDevice,
    private readonly params: GPUBuffer,
  ) {}

  bind(list: readonly Bindable[]): BoundList {
    if (this.slots + list.length > SLOTS) {
      this.known.clear();
      this.slots = 0;
    }
    const times = new Map<string, number>();
    const bound = list.map((item) => {
      const key = [item.pipeline, ...item.buffers].map((part) => this.idOf(part)).join();
      const [alike, time] = [this.known.get(key) ?? [], times.get(key) ?? 0];
      this.known.set(key, alike);
      times.set(key, time + 1);
      alike[time] ??= this.create(item);
      return alike[time];
    });
    const load = (): void => {
      if (this.loaded === list) return;
      this.loaded = list;
      const offsets = bound.map(({ slot }) => slot * SLOT_BYTES);
      for (const [index, offset] of offsets.entries())
        this.words.fill(0, offset / 4, (offset + SLOT_BYTES) / 4).set(list[index].params, offset / 4);
      const [first, end] = [Math.min(...offsets), Math.max(...offsets) + SLOT_BYTES];
      this.device.queue.writeBuffer(this.params, first, this.words.buffer, first, end - first);
    };
    return { groups: bound.map(({ group }) => group), load };
  }

  private idOf(part: object): number {
    if (!this.ids.has(part)) this.ids.set(part, ++this.lastId);
    return this.ids.get(part) ?? 0;
  }

  private create({ pipeline, buffers }: Bindable): { slot: number; group: GPUBindGroup } {
    const slot = this.slots++;
    const layout = this.layouts.get(pipeline) ?? pipeline.getBindGroupLayout(0);
    this.layouts.set(pipeline, layout);
    const resources = [
      { buffer: this.params, offset: slot * SLOT_BYTES, size: SLOT_BYTES },
      ...buffers.map((buffer) => ({ buffer })),
    ];
    const entries = resources.map((resource, binding) => ({ binding, resource }));
    return { slot, group: this.device.createBindGroup({ layout, entries }) };
  }
}
