/** Times candidate tilings on the decoder's shapes: the measurements behind src/compute/gpu/tiling.ts. */
import { range } from 'd3';
import { Commands } from '../src/compute/gpu/commands.ts';
import { Device } from '../src/compute/gpu/device.ts';
import { matmul } from '../src/compute/gpu/matmul.ts';
import { type Tiling, tileSize } from '../src/compute/gpu/tiling.ts';
import { uploadMatrix } from '../src/compute/gpu/upload.ts';
import type { Figures, Host } from './host.ts';
import { seededModel } from './seeded-model.ts';

const tile = (ROW_LANES: number, COLUMN_LANES: number, ROWS: number, QUADS: number, DEPTH: number): Tiling => ({
  kind: 'tile',
  shape: { ROW_LANES, COLUMN_LANES, ROWS, QUADS, DEPTH },
  splits: 1,
});
const thin = (ROWS: number, TEAMS: number, TEAM_LANES: number): Tiling => ({
  kind: 'thin',
  shape: { ROWS, TEAMS, TEAM_LANES },
  splits: 1,
});
const TILES = [
  tile(8, 16, 8, 2, 16),
  tile(8, 16, 8, 2, 32),
  tile(8, 16, 8, 2, 8),
  tile(16, 16, 8, 2, 16),
  tile(16, 8, 4, 2, 32),
  tile(8, 8, 8, 2, 16),
  tile(8, 16, 8, 1, 16),
  tile(8, 16, 8, 1, 32),
  tile(8, 16, 4, 1, 32),
  tile(16, 16, 4, 1, 32),
  tile(16, 16, 4, 2, 16),
  tile(16, 8, 4, 4, 16),
  tile(4, 32, 16, 1, 16),
  tile(8, 32, 8, 2, 16),
  tile(8, 16, 2, 1, 64),
];
const THINS = [
  thin(1, 2, 64),
  thin(1, 4, 32),
  thin(1, 8, 16),
  thin(1, 1, 128),
  thin(1, 1, 32),
  thin(4, 2, 64),
  thin(4, 4, 32),
  thin(4, 8, 16),
  thin(8, 4, 16),
];

export async function benchTilings(host: Host): Promise<Figures> {
  const device = await Device.open(await host.gpu());
  const input = device.upload(Float32Array.from({ length: 2048 * 9216 }, (_, i) => ((i * 7919) % 1009) / 1009 - 0.5));
  const output = device.buffer(2 ** 28);
  const figures: Figures = {};
  for (const shape of ['qwen2.5-0.5b', 'gemma-2-2b'] as const) {
    const [block] = seededModel(shape).weights.blocks;
    for (const parts of [[block.query, block.key, block.value], [block.gate, block.up], [block.down]]) {
      const weights = await uploadMatrix(device, parts);
      for (const rows of [1, 4, 12, 40, 312, 1768]) {
        const candidates = [...(rows > 4 ? TILES : []), ...(rows <= 12 ? THINS : [])];
        const times: [string, number][] = [];
        for (const candidate of candidates) {
          const size = tileSize(candidate);
          const groups = Math.ceil(rows / size.rows) * Math.ceil(weights.rows / size.columns);
          if (size.rows > 4 * rows + 8) continue;
          let best: [string, number] = ['', 1e9];
          const all: string[] = [];
          for (const splits of candidate.kind === 'thin'
            ? [1]
            : [1, 2, 4, 7, 14].filter((s) => s === 1 || s * groups < 2000)) {
            const flop = 2 * rows * weights.rows * weights.columns;
            const repeats = Math.max(4, Math.min(100, Math.floor(1e11 / flop)));
            const one = matmul(device, { input, rows, weights, output }, { ...candidate, splits });
            const commands = await Commands.bind(device, [
              ...range(repeats).flatMap(() => one.map((d) => ({ ...d, flop: 0 }))),
            ]);
            const { Profiler } = await import('../src/compute/gpu/profiler.ts');
            const profiler = new Profiler(device);
            device.profiler = profiler;
            commands.submit();
            commands.free();
            const us = (1000 * (await profiler.report())[0].milliseconds) / repeats;
            all.push(`${splits}:${us.toFixed(0)}`);
            if (us < best[1]) best = ['', us];
          }
          times.push([`${Object.values(candidate.shape).join('.')}[${all.join(' ')}]`, best[1]]);
        }
        times.sort((a, b) => a[1] - b[1]);
        figures[`${rows}x${weights.columns}x${weights.rows}`] =
          `${((2e-6 * rows * weights.rows * weights.columns) / times[0][1]).toFixed(1)}T ${times.map(([name]) => name).join(' ')}`;
      }
    }
  }
  device.close();
  return figures;
}
