/** Chooses a device's tiles by a short timing, and remembers them for its adapter. */
import { least, range } from 'd3';
import { z } from 'zod';
import { type Arena, withArena } from './arena.ts';
import { Commands, type Dispatch, submit } from './commands.ts';
import type { Device } from './device.ts';
import type { Kernel } from './kernel.ts';
import { matmul, narrowedBytes } from './matmul.ts';
import type { DeviceMatrix } from './matrix.ts';
import { AT_ONCE, chooseTiling, type Tuning, tilesFor } from './tiling.ts';

export interface TuningStore {
  get(key: string): Promise<string | undefined>;
  set(key: string, text: string): Promise<void>;
}

export interface Shape {
  rows: number;
  inner: number;
  columns: number;
}

/** Gives the FLOP a second of one product under a tuning, timed again and again for at least `seconds`. */
export type Timer = (device: Device, shape: Shape, tuning: Tuning, seconds?: number) => Promise<number>;

/** Tiles by their place in the list, which is part of the key. */
const remembered = z.object({ some: z.int(), many: z.int(), atOnce: z.int().positive(), speed: z.number().positive() });
type Choice = z.infer<typeof remembered>;

/** Long beside a round trip to the device. */
const TIMING_SECONDS = 0.012;
/** An idle GPU lowers its clock, and an H100 is then five times slower until it has worked this long. */
const WARMING_SECONDS = 0.25;
const MOST_REPEATS = 400;
/** A short timing is rough, so a rival must beat the first candidate by this factor. */
const MARGIN = 1.1;
/** Slower adapters are timed on a narrower product. */
const LARGE_GPU_FLOPS = 2e12;
const MOST_SPLITS = 8;

/** On zeros. */
function productOf(arena: Arena, { rows, inner, columns }: Shape, tuning: Tuning): Dispatch[] {
  const { device } = arena;
  const buffer = arena.buffer(2 * columns * inner);
  const weights: DeviceMatrix = {
    rows: columns,
    columns: inner,
    shards: [{ buffer, format: 'bf16', firstRow: 0, rows: columns }],
  };
  const tiling = chooseTiling({ ...device, tuning }, { rows, weights }, MOST_SPLITS);
  const [input, narrowed] = [arena.buffer(4 * rows * inner), arena.buffer(narrowedBytes(rows, inner))];
  const output = arena.buffer(4 * rows * columns * tiling.splits);
  return matmul(device, { input, rows, weights, output, narrowed, prepared: true }, tiling);
}

const timeProduct: Timer = (device, shape, tuning, seconds = TIMING_SECONDS / 2) =>
  withArena(device, async (arena) => {
    const dispatches = productOf(arena, shape, tuning);
    const flop = 2 * shape.rows * shape.inner * shape.columns;
    // The first time clears the buffers.
    await submit(device, dispatches);
    await device.finish();
    for (const start = performance.now(); performance.now() - start < 1000 * seconds; ) {
      const repeats = Math.min(MOST_REPEATS, Math.ceil((TIMING_SECONDS * device.speed) / flop));
      const commands = await Commands.bind(
        device,
        dispatches.flatMap((dispatch) => range(repeats).map(() => dispatch)),
      );
      const submitted = performance.now();
      commands.submit();
      await device.finish();
      device.speed = (repeats * flop) / (Math.max(1, performance.now() - submitted) / 1000);
    }
    return device.speed;
  });

async function fastest<T>(
  candidates: readonly T[],
  time: (candidate: T) => Promise<number>,
): Promise<{ best: T; speed: number }> {
  const speeds: number[] = [];
  for (const candidate of candidates) speeds.push(await time(candidate));
  const best = least(speeds.keys(), (i) => -speeds[i] * (i === 0 ? MARGIN : 1)) ?? 0;
  return { best: candidates[best], speed: speeds[best] };
}

const known = new Map<string, string>();

function parsed(text = ''): Choice | undefined {
  try {
    return remembered.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/**
 * Starts to compile the candidates, and gives a function that sets the device's tuning and speed. Call that once the device
 * is idle. A store that fails only costs the timing again.
 */
export async function prepareTuning(
  device: Device,
  store?: TuningStore,
  time = timeProduct,
): Promise<() => Promise<void>> {
  const { arithmetic, matrices, adapter, raw } = device;
  const tiles = tilesFor(arithmetic, raw.limits.maxComputeWorkgroupStorageSize, matrices);
  const { vendor, architecture, device: model, description } = adapter.info;
  const key = JSON.stringify([vendor, architecture, model, description, arithmetic, tiles]);
  const tuningOf = ({ some, many, atOnce }: Omit<Choice, 'speed'>): Tuning => ({
    tiles: [tiles[0], tiles[some] ?? tiles[0], tiles[many] ?? tiles[0]],
    atOnce,
  });

  async function measure(): Promise<Choice> {
    const places = [...range(1, tiles.length), 0];
    const first = { some: places[0], many: places[0], atOnce: AT_ONCE[0] };
    const timeAt = (rows: number, inner: number, columns: number, change: Partial<Choice>): Promise<number> =>
      time(device, { rows, inner, columns }, tuningOf({ ...first, ...change }));
    const warm = await time(device, { rows: 512, inner: 1024, columns: 4096 }, tuningOf(first), WARMING_SECONDS);
    const columns = warm > LARGE_GPU_FLOPS ? 8192 : 512;
    const some = (await fastest(places, (some) => timeAt(320, 2048, columns, { some }))).best;
    const { best: many, speed } = await fastest(places, (many) => timeAt(1024, 1024, columns, { many }));
    const atOnce = (await fastest(AT_ONCE, (atOnce) => timeAt(320, 4096, columns / 8, { some, atOnce }))).best;
    return { some, many, atOnce, speed };
  }

  const earlier = parsed(store ? await store.get(key).catch(() => undefined) : known.get(key));
  const compiled = withArena(device, async (arena) => {
    const kernelOf = (some: number): Kernel =>
      productOf(arena, { rows: 64, inner: 8, columns: 8 }, tuningOf({ some, many: some, atOnce: 1 }))[0].kernel;
    await Promise.allSettled(
      (earlier ? [earlier.some, earlier.many] : range(tiles.length)).map((place) => device.pipeline(kernelOf(place))),
    );
  });
  return async () => {
    if (!earlier) await compiled;
    const choice = earlier ?? (await measure());
    device.tuning = tuningOf(choice);
    device.speed = choice.speed;
    if (earlier) return;
    known.set(key, JSON.stringify(choice));
    await store?.set(key, JSON.stringify(choice)).catch(() => {});
  };
}

export async function tune(...given: Parameters<typeof prepareTuning>): Promise<void> {
  await (await prepareTuning(...given))();
}
