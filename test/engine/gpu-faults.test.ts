/** A GPU that is lost or runs short of memory. After every recovery the answers must still be PyTorch's. */
import { max, range } from 'd3';
import { describe, expect, onTestFinished, test } from 'vitest';
import { PARAMS_BYTES } from '../../src/compute/gpu/bindings.ts';
import { dawnGpu } from '../../src/compute/gpu/node.ts';
import { openBackend } from '../../src/engine/open.ts';
import { createEngine } from '../../src/engine/schedule/scheduler.ts';
import { openModel } from '../../src/model/node/open.ts';
import { expectParity, fixturePath, parityCases } from '../support/parity.ts';
import { spyOn } from './backend-spy.ts';
import { faultyGpu } from './faulty-gpu.ts';

const checkpoint = await openModel(fixturePath('qwen2'));
const cases = parityCases('qwen2').slice(0, 8);
const requests = cases.map(({ request }) => request);
const real = await dawnGpu();

async function start(capacity = {}, gpu = faultyGpu(real)) {
  const backend = await openBackend(checkpoint, { backend: 'webgpu', gpu });
  onTestFinished(() => backend.close());
  const spy = spyOn(backend, capacity);
  const { run } = createEngine(spy, checkpoint.stopTokens);
  async function expectAnswers(options) {
    const replies = await run(requests, options);
    for (const [i, item] of cases.entries()) expectParity(item, replies[i]);
  }
  return { gpu, backend, spy, run, expectAnswers };
}

describe('a lost device', () => {
  test('is rebuilt, and the run goes on from its last finished batch, telling each token once', async () => {
    const { gpu, spy, expectAnswers } = await start({ slots: 100 });
    const finished = [];
    const tokens = cases.map(() => []);
    let atLoss = null;
    gpu.onSubmit = () => {
      if (atLoss || finished.length < cases.length / 2) return;
      atLoss = { finished: finished.length, passes: spy.passes.length };
      gpu.lose();
    };
    await expectAnswers({ onReply: (i) => finished.push(i), onToken: (i, token) => tokens[i].push(token) });

    expect(gpu.devices).toHaveLength(2);
    expect(finished.toSorted((a, b) => a - b)).toEqual(range(cases.length));
    expect(tokens).toEqual(cases.map(({ expected }) => expected.generated));
    const promptsAfter = spy.passes.slice(atLoss.passes).flatMap(({ spans }) => spans.filter(({ choose }) => choose));
    expect(promptsAfter.length).toBeGreaterThan(0);
    expect(promptsAfter.length).toBeLessThanOrEqual(cases.length - atLoss.finished);
  });

  test('comes back with shorter submits and smaller waves, in case a watchdog took it', async () => {
    const { gpu, backend, expectAnswers } = await start();
    const before = { seconds: backend.device.submitSeconds, slots: backend.capacity().slots };
    gpu.lose();
    await expectAnswers();
    expect(backend.device.submitSeconds).toBeLessThan(before.seconds / 2);
    expect(backend.capacity().slots).toBeLessThan(0.6 * before.slots);
  });

  test('in the middle of a reply repeats no token', async () => {
    const { gpu, run } = await start({ steps: () => 1 });
    const tokens = [];
    const onToken = (_, token) => tokens.push(token) === 3 && gpu.lose();
    expectParity(cases[0], (await run([requests[0]], { onToken }))[0]);
    expect(tokens).toEqual(cases[0].expected.generated);
    expect(gpu.devices).toHaveLength(2);
  });

  test('while idle, and again during its rebuilding, is rebuilt', async () => {
    const { gpu, expectAnswers } = await start();
    gpu.lose();
    gpu.onDevice = () => gpu.devices.length === 2 && gpu.lose();
    await expectAnswers();
    expect(gpu.devices).toHaveLength(3);
  });

  test('is waited for while its driver restarts', async () => {
    const { gpu, expectAnswers } = await start();
    gpu.lose();
    gpu.absences = 1;
    await expectAnswers();
    expect(gpu.devices).toHaveLength(2);
  });

  test('that keeps failing is given up on with advice, and serves again once it is well', async () => {
    const { gpu, run, expectAnswers } = await start();
    gpu.lose();
    gpu.onDevice = gpu.lose;
    await expect(run(requests)).rejects.toThrow(/keeps failing; try the cpu back end/);
    gpu.onDevice = () => {};
    await expectAnswers();
  });
});

describe('a shortage of memory', () => {
  const halved = (held) => (held + PARAMS_BYTES) / 2;

  test('in a run shrinks the batch', async () => {
    const { gpu, spy, expectAnswers } = await start();
    const longestPass = () => max(spy.passes.splice(0), ({ spans }) => spans.flatMap(({ tokens }) => tokens).length);
    const idle = gpu.held();
    await expectAnswers();
    const before = longestPass();
    gpu.memory = halved(idle);
    await expectAnswers();
    expect(gpu.refusals).toBeGreaterThan(0);
    // The first pass met the shortage.
    spy.passes.shift();
    expect(longestPass()).toBeLessThan(before);
    expect(gpu.devices).toHaveLength(1);
  });

  test('between two passes shrinks the batch', async () => {
    const { gpu, backend, spy, expectAnswers } = await start();
    const before = backend.capacity().tokens;
    spy.onBatch = () => {
      if (spy.passes.length === 1 && gpu.refusals === 0) gpu.memory = gpu.held();
    };
    await expectAnswers();
    expect(gpu.refusals).toBeGreaterThan(0);
    expect(backend.capacity().tokens).toBeLessThan(before);
  });

  test('that then loses the device is recovered from too', async () => {
    const { gpu, expectAnswers } = await start();
    const idle = gpu.held();
    gpu.memory = idle;
    // Less than the idle amount is held only once the workspace has been given up for a smaller one.
    gpu.onAllocate = () => gpu.devices.length === 1 && gpu.held() < idle && gpu.lose();
    await expectAnswers();
    expect(gpu.devices).toHaveLength(2);
  });

  test('while loading leaves a smaller workspace', async () => {
    const roomy = await start();
    const gpu = Object.assign(faultyGpu(real), { memory: halved(roomy.gpu.held()) });
    const { backend, expectAnswers } = await start({}, gpu);
    expect(backend.capacity().tokens).toBeLessThan(roomy.backend.capacity().tokens);
    await expectAnswers();
  });

  test('refuses a request that can never fit, with the sizes, and serves the next', async () => {
    const { gpu, run, expectAnswers } = await start();
    gpu.memory = halved(gpu.held());
    await expect(run([{ tokens: Array(8000).fill(5), generate: 1 }])).rejects.toThrow(
      /this request needs [\d.]+ MB beside the weights' [\d.]+ MB/,
    );
    await expectAnswers();
  });

  test('refuses a model that cannot fit, with the sizes, and keeps none of it', async () => {
    const gpu = Object.assign(faultyGpu(real), { memory: 50_000 });
    await expect(start({}, gpu)).rejects.toThrow(
      /does not fit on the GPU: its weights take 0\.10\d MB, and memory ran/,
    );
    expect(gpu.held()).toBe(0);
    expect((await gpu.devices[0].lost).reason).toBe('destroyed');
  });
});

test('a wave takes over the cache of the wave before, whatever that left in it', async () => {
  const { gpu, run, expectAnswers } = await start();
  const wild = [{ kind: 'add', layer: 0, vector: new Float32Array(checkpoint.spec.width).fill(3e38) }];
  await expect(run([{ tokens: Array(400).fill(5), edits: [...wild, ...wild], generate: 1 }])).rejects.toThrow(
    /non-finite/,
  );
  const held = gpu.held();
  await expectAnswers();
  expect(gpu.held()).toBe(held);
});

test('runs keep no memory for long, and closing frees the model', async () => {
  const { gpu, backend, expectAnswers } = await start();
  const idle = gpu.held();
  await expectAnswers();
  await expect.poll(gpu.held, { timeout: 10_000 }).toBe(idle);
  await backend.close();
  expect(gpu.held()).toBe(0);
  expect((await gpu.devices[0].lost).reason).toBe('destroyed');
});
