import { range } from 'd3';
import { describe, expect, onTestFinished, test } from 'vitest';
import { dawnGpu } from '../../src/compute/gpu/node.ts';
import { nodeProcessor } from '../../src/compute/node.ts';
import { openGpuBackend } from '../../src/engine/gpu/backend.ts';
import { openEngine } from '../../src/engine/open.ts';
import { createEngine } from '../../src/engine/schedule/scheduler.ts';
import { matrixBytes } from '../../src/model/dequantise.ts';
import { openModel } from '../../src/model/node/open.ts';
import { expectParity, fixturePath, parityCases } from '../support/parity.ts';
import { CIRCUIT_CASES, conformance, expectSameReply, resid, TAP_CASES, wavy } from './conformance.ts';
import { shrinkTiles } from './small-tiles.ts';

conformance('webgpu, at the default limits', () => nodeProcessor('webgpu'), { baseline: true });

async function open(name, options) {
  const { spec, weights, stopTokens } = await openModel(fixturePath(name));
  const backend = await openGpuBackend(spec, weights, await dawnGpu(), options);
  shrinkTiles(backend.device);
  onTestFinished(() => backend.close());
  return { backend, run: createEngine(backend, stopTokens).run };
}

async function expectCircuitCases(run, cases) {
  const replies = await run(cases.map(({ request }) => request));
  for (const [i, { request, ...expected }] of cases.entries()) expectSameReply(replies[i], expected, request.taps);
}

describe('webgpu, with buffers so small that the weights and the cache are in shards', () => {
  test.each([
    ['llama', 16_384],
    ['gguf', 32_768],
  ])('%s matches PyTorch within %i bytes', async (name, maxBufferBytes) => {
    const { backend, run } = await open(name, { baseline: true, maxBufferBytes });
    expect(backend.device.maxBufferBytes).toBe(maxBufferBytes);
    const cases = parityCases(name);
    const replies = await run(cases.map(({ request }) => request));
    for (const [i, item] of cases.entries()) expectParity(item, replies[i]);
  });

  test('every tap matches PyTorch', async () => {
    const { run } = await open('gemma2', { baseline: true, maxBufferBytes: 16_384 });
    const { request, ...expected } = TAP_CASES.gemma2;
    expectSameReply((await run([request]))[0], expected, request.taps);
  });

  test('heads and patches match PyTorch', async () => {
    const { run } = await open('llama', { baseline: true, maxBufferBytes: 16_384 });
    await expectCircuitCases(run, CIRCUIT_CASES.llama);
  });

  test('contributions through a quantised projection in shards are the cpu back end’s', async () => {
    const { run, backend } = await open('gguf', { baseline: true, maxBufferBytes: 16_384 });
    const cpu = await openEngine({ ...backend, stopTokens: [] }, await nodeProcessor('cpu'));
    onTestFinished(() => cpu.close());
    expect(matrixBytes(backend.weights.blocks[0].output)).toBeGreaterThan(16_384);
    const read = { kind: 'contributions', direction: wavy(backend.spec.width, 1) };
    const request = { tokens: [3, 9, 4], taps: [{ site: resid(0), positions: 'all', read }] };
    expectSameReply((await run([request]))[0], (await cpu.run([request]))[0]);
  });
});

test('webgpu matches PyTorch when every product and attention is cut into many submits', async () => {
  const { run } = await open('gemma2', { submitSeconds: 1e-5 });
  const [item] = parityCases('gemma2');
  expectParity(item, (await run([item.request]))[0]);
});

// A software adapter runs these ten times slower than its own, so the work is short. On hardware, every test uses them.
describe('webgpu, with the kernels meant for hardware', () => {
  test.each([
    ['qwen2', { baseline: true }],
    ['gemma2', {}],
    ['qwen3', { mostUnrolled: 4 }],
  ])('%s matches PyTorch in a tiled pass and a thin step, with %j', async (name, options) => {
    const { run } = await open(name, { software: false, ...options });
    const cases = parityCases(name).filter((item) => ['stacked', 'target', 'ablate writes'].includes(item.name));
    const replies = await run(cases.map(({ request }) => ({ ...request, generate: 2 })));
    expect(replies).toHaveLength(3);
    for (const [i, { name, expected }] of cases.entries())
      expectParity({ name, expected: { ...expected, generated: expected.generated.slice(0, 2) } }, replies[i]);
  });

  test('every tap matches PyTorch', async () => {
    const { run } = await open('llama', { software: false });
    const { request, ...expected } = TAP_CASES.llama;
    expectSameReply((await run([request]))[0], expected, request.taps);
  });

  test.each(['gpt2', 'olmo2'])('heads, attention and contributions on %s match PyTorch', async (name) => {
    const { run } = await open(name, { software: false });
    await expectCircuitCases(run, CIRCUIT_CASES[name].slice(0, 3));
  });

  test.each([
    ['greedy, through the head’s fused candidates', undefined],
    ['sampled', { temperature: 1, seed: 3 }],
  ])('many rows choose the tokens that the software kernels do: %s', async (_, sampling) => {
    const requests = range(18).map((token) => ({ tokens: [token], generate: 1, stop: false, sampling }));
    const [hardware, software] = [await open('llama', { software: false }), await open('llama', { software: true })];
    expect(await hardware.run(requests)).toEqual(await software.run(requests));
  });
});
