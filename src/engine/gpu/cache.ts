/** The key-value cache. A driver is slow to find and clear so much memory, so one wave's cache is kept a moment for the next. */
import { range } from 'd3';
import { Arena } from '../../compute/gpu/arena.ts';
import type { DeviceModel } from './model.ts';

/** One layer's cache for some of its key-value heads: all of them, unless that is over the limit on a buffer. */
export interface CacheShard {
  buffer: GPUBuffer;
  firstHead: number;
  heads: number;
}

export interface Cache {
  arena: Arena;
  slots: number;
  /** `[layer][shard]`. */
  layers: CacheShard[][];
}

const KEPT_MS = 1000;

export function allocateCache({ device, spec, layout }: DeviceModel, slots: number): Cache {
  const arena = new Arena(device);
  const headBytes = slots * 2 * layout.head * 4;
  const headsInShard = Math.max(1, Math.floor(device.maxBufferBytes / headBytes));
  const layerCache = (): CacheShard[] =>
    range(0, spec.kvHeads, headsInShard).map((firstHead) => {
      const heads = Math.min(headsInShard, spec.kvHeads - firstHead);
      return { buffer: arena.buffer(heads * headBytes), firstHead, heads };
    });
  return { arena, slots, layers: range(spec.layers).map(layerCache) };
}

/** `most` is the number of slots that the budget has room for. */
export class SpareCache {
  private spare?: Cache;
  private expiry?: ReturnType<typeof setTimeout>;

  /** The spare one if it is large enough. Otherwise a new one, with room to grow if waves are growing. */
  async take(model: DeviceModel, slots: number, most: number): Promise<Cache> {
    const { spare } = this;
    if (spare && spare.slots >= slots) {
      this.spare = undefined;
      return spare;
    }
    this.free();
    const cache = allocateCache(model, Math.max(slots, Math.min(most, 2 * (spare?.slots ?? 0))));
    await model.device.finish().catch((error) => {
      cache.arena.free();
      throw error;
    });
    return cache;
  }

  keep(cache: Cache, most: number): void {
    if (cache.slots > most || cache.slots < (this.spare?.slots ?? 0)) {
      cache.arena.free();
      return;
    }
    this.free();
    this.spare = cache;
    this.expiry = setTimeout(() => this.free(), KEPT_MS);
  }

  free(): void {
    clearTimeout(this.expiry);
    this.spare?.arena.free();
    this.spare = undefined;
  }
}
