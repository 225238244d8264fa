import { readFileSync } from 'node:fs';
import { cross, max, range, sum } from 'd3';
import { afterAll, describe, expect, test } from 'vitest';
import { submit } from '../../src/compute/gpu/commands.ts';
import { Device } from '../../src/compute/gpu/device.ts';
import { matmul, outputStride } from '../../src/compute/gpu/matmul.ts';
import { floatMatrix } from '../../src/compute/gpu/matrix.ts';
import { dawnGpu } from '../../src/compute/gpu/node.ts';
import { chooseTiling, tileSize, tilesFor } from '../../src/compute/gpu/tiling.ts';
import { uploadMatrix } from '../../src/compute/gpu/upload.ts';
import { BLOCKS } from '../../src/model/formats.ts';
import { openGguf } from '../../src/model/gguf/header.ts';
import { diskFile } from '../../src/model/node/files.ts';
import { asMatrix } from '../../src/model/tensor.ts';
import { createRng } from '../../src/stats/random.ts';
import { norm } from '../../src/stats/vectors.ts';
import { fixturePath } from '../support/parity.ts';
import { faultyGpu } from './faulty-gpu.ts';
import { SMALL_TILE } from './small-tiles.ts';

const gpu = await dawnGpu();
const rng = createRng(1, 'matmul');
const random = (length) => Float32Array.from({ length }, () => rng.normal());

const device = await Device.open(gpu, { baseline: true, software: false });
afterAll(() => device.close());

/** Multiplies on the device, and gives the worst difference from the sum written out. */
async function worstError(rows, weights, values, tiling) {
  const [inner, columns, stride] = [weights.columns, values.length / weights.columns, outputStride(weights)];
  const x = random(rows * inner);
  const product = { input: device.upload(x), rows, weights, output: device.buffer(4 * tiling.splits * rows * stride) };
  await submit(device, matmul(device, product, tiling));
  const slices = new Float32Array(await device.read(product.output));
  const errors = cross(range(rows), range(columns), (row, column) => {
    const expected = sum(range(inner), (k) => x[row * inner + k] * values[column * inner + k]);
    return Math.abs(expected - sum(range(tiling.splits), (split) => slices[(split * rows + row) * stride + column]));
  });
  return max(errors) / norm(values.subarray(0, inner));
}

/** Every shape of workgroup that some product is given, on either kind of adapter. */
const tilings = cross([true, false], [1, 2, 3, 16, 17, 32, 33, 2048], [64, 4096], (software, rows, columns) =>
  chooseTiling({ ...device, software }, { rows, weights: { rows: 896, columns } }, 1),
);
const tuned = tilesFor('f32', device.raw.limits.maxComputeWorkgroupStorageSize).map((shape) => ({
  kind: 'tile',
  shape,
  splits: 1,
}));
const VARIANTS = [...new Map([...tilings, ...tuned].map((tiling) => [JSON.stringify(tiling), tiling])).values()];

describe.each(VARIANTS)('the $kind kernel with %j', (variant) => {
  const tile = tileSize(variant);

  test.each([
    [1, 8, 1, 1],
    [tile.rows + 1, 264, tile.columns + 5, variant.kind === 'tile' ? 3 : 1],
  ])('multiplies %i rows, %i inner and %i columns, in %i splits', async (rows, inner, columns, splits) => {
    const values = random(columns * inner);
    const weights = floatMatrix(device.upload(values), columns, inner);
    expect(await worstError(rows, weights, values, { ...variant, splits })).toBeLessThan(1e-5);
  });
});

describe.each(Object.keys(BLOCKS))('weights in %s', (format) => {
  const hardware = [
    { kind: 'thin', shape: { ROWS: 1, TEAMS: 2, TEAM_LANES: 4, AHEAD: 2 }, splits: 1 },
    { kind: 'tile', shape: SMALL_TILE, splits: 1 },
  ];

  test.each(hardware)('are read by the $kind kernel meant for hardware', async (tiling) => {
    const { lastRows } = JSON.parse(readFileSync(`${fixturePath('gguf')}/blocks.json`, 'utf8'));
    const { tensors } = await openGguf(await diskFile(`${fixturePath('gguf')}/model.gguf`));
    const whole = asMatrix(tensors.get(lastRows[format.toUpperCase()].name));
    const last = { ...whole, rows: 1, read: () => whole.read(whole.rows - 1, whole.rows) };
    const values = Float32Array.from(lastRows[format.toUpperCase()].values);
    expect(await worstError(2, await uploadMatrix(device, [last]), values, tiling)).toBeLessThan(1e-5);
  });
});

test.each([1, 40])(
  'a product of %i rows that is too long for one submit is cut, and gives the same sums',
  async (rows) => {
    const faulty = faultyGpu(gpu);
    const slow = await Device.open(faulty, { software: false });
    const [inner, columns] = [64, 640];
    const weights = floatMatrix(slow.upload(random(columns * inner)), columns, inner);
    const input = slow.upload(random(rows * inner));
    async function multiply(flopASubmit) {
      let submits = 0;
      const output = slow.buffer(4 * rows * columns);
      slow.speed = flopASubmit / slow.submitSeconds;
      faulty.onSubmit = () => submits++;
      await submit(slow, matmul(slow, { input, rows, weights, output }));
      return { submits, sums: new Float32Array(await slow.read(output)) };
    }
    const [whole, cut] = [await multiply(1e12), await multiply((2 * rows * inner * columns) / 5)];
    slow.close();
    expect([whole.submits, cut.submits]).toEqual([1, 5]);
    expect(cut.sums).toEqual(whole.sums);
    expect(cut.sums).not.toContain(0);
  },
);

test('a command that WebGPU skips is an error, not a buffer of zeros', async () => {
  const device = await Device.open(gpu);
  const both = device.buffer(256);
  await submit(device, matmul(device, { input: both, rows: 1, weights: floatMatrix(both, 4, 8), output: both }));
  await expect(device.read(both)).rejects.toThrow(/refused a command/);
  device.close();
});
