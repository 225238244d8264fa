/** Times candidate tilings on the decoder's shapes: the measurements behind src/compute/gpu/tiling.ts. */
import { cross, least, range, sum } from 'd3';
import { submit } from '../compute/gpu/commands.ts';
import { Device } from '../compute/gpu/device.ts';
import { matmul, narrowedBytes, type Product } from '../compute/gpu/matmul.ts';
import { Profiler } from '../compute/gpu/profiler.ts';
import { chooseTiling, type Tiling, tileSize, tilesFor } from '../compute/gpu/tiling.ts';
import { tune } from '../compute/gpu/tune.ts';
import { uploadMatrix } from '../compute/gpu/upload.ts';
import type { Figures, Host } from './host.ts';
import { seededModel } from './seeded-model.ts';

const ROW_COUNTS = [1, 4, 12, 24, 40, 312, 1768];
const WIDEST_INPUT = 9216;
const OUTPUT_BYTES = 2 ** 28;

const SPLITS = [1, 2, 4, 7, 14];
const THINS = [
  [1, 2, 64],
  [1, 1, 32],
  [4, 2, 64],
  [4, 4, 32],
  [4, 8, 16],
].map(
  ([ROWS, TEAMS, TEAM_LANES]): Tiling => ({ kind: 'thin', shape: { ROWS, TEAMS, TEAM_LANES, AHEAD: 4 }, splits: 1 }),
);

async function timed(device: Device, product: Product, tiling: Tiling): Promise<{ name: string; time: number }> {
  const { rows, weights } = product;
  const repeats = Math.max(4, Math.min(100, Math.floor(5e10 / (rows * weights.rows * weights.columns))));
  const profiler = new Profiler(device);
  device.profiler = profiler;
  await submit(
    device,
    range(repeats).flatMap(() => matmul(device, product, tiling)),
  );
  const milliseconds = sum(await profiler.report(), (line) => line.milliseconds);
  const time = (1000 * milliseconds) / repeats;
  return { name: `${Object.values(tiling.shape).join('.')}/${tiling.splits} in ${time.toFixed(0)} µs`, time };
}

/** For each product, named rows x inner x columns: the tiling that is chosen, and the fastest candidate. */
export async function measureTilings(host: Host): Promise<Figures> {
  const { gpu, arithmetic } = await host.processor();
  const device = await Device.open(gpu, { arithmetic });
  await tune(device);
  const shapes = tilesFor(device.arithmetic, device.raw.limits.maxComputeWorkgroupStorageSize, device.matrices);
  const tiles = cross(shapes, SPLITS, (shape, splits): Tiling => ({ kind: 'tile', shape, splits }));
  const narrowed = device.buffer(narrowedBytes(Math.max(...ROW_COUNTS), WIDEST_INPUT));
  const input = device.upload(
    Float32Array.from({ length: Math.max(...ROW_COUNTS) * WIDEST_INPUT }, (_, i) => (i % 7) - 3),
  );
  const output = device.buffer(OUTPUT_BYTES);
  const figures: Figures = {};
  for (const shape of ['qwen2.5-0.5b', 'gemma-2-2b'] as const) {
    const [block] = seededModel(shape).weights.blocks;
    for (const parts of [[block.query, block.key, block.value], [block.gate ?? block.up, block.up], [block.down]]) {
      const weights = await uploadMatrix(device, parts);
      for (const rows of ROW_COUNTS) {
        const product = { input, rows, weights, output, narrowed };
        const maxSplits = OUTPUT_BYTES / (4 * rows * weights.rows);
        const candidates = [...tiles, ...(rows <= 24 ? THINS : [])].filter(
          (tiling) => tiling.splits <= maxSplits && tileSize(tiling).rows <= 4 * rows,
        );
        const times = [];
        for (const tiling of candidates) times.push(await timed(device, product, tiling));
        const chosen = await timed(device, product, chooseTiling(device, product, maxSplits));
        figures[`${rows}x${weights.columns}x${weights.rows}`] =
          `chosen ${chosen.name}; best ${least(times, ({ time }) => time)?.name}`;
      }
    }
  }
  device.close();
  return figures;
}
