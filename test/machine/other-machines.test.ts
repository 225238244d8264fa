/** Machines that the tests do not run on, as stand-ins. */
import { readFileSync } from 'node:fs';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { Device } from '../../src/compute/gpu/device.ts';
import { nodeProcessor } from '../../src/compute/node.ts';
import { openEngine } from '../../src/engine/open.ts';
import { openModel } from '../../src/model/node/open.ts';
import { expectParity, fixturePath, parityCases } from '../support/parity.ts';

// An Intel Mac, on which neither add-on loads.
vi.mock('onnxruntime-node', () => {
  throw new Error("Cannot find module '../bin/napi-v6/darwin/x64/onnxruntime_binding.node'\nRequire stack:");
});
vi.mock('webgpu', () => {
  throw new Error('dlopen(dawn.node): Symbol not found');
});

function pretend(platform) {
  const real = Object.getOwnPropertyDescriptor(process, 'platform');
  Object.defineProperty(process, 'platform', { value: platform });
  onTestFinished(() => void Object.defineProperty(process, 'platform', real));
}

afterEach(() => vi.unstubAllGlobals());

test('where Dawn does not load, the CPU is taken with the cause, and asking for WebGPU is refused', async () => {
  pretend('darwin');
  const { backend, fallbacks } = await nodeProcessor();
  expect([backend, fallbacks[0]]).toEqual([
    'cpu',
    { message: expect.stringMatching(/^Using the CPU.*Dawn.*Symbol not found/), failed: true },
  ]);
  await expect(nodeProcessor('webgpu')).rejects.toMatchObject({ name: 'InputError' });
});

test('a result that was computed after such a failure says so', async () => {
  const { notebookOf, runCells } = await import('../support/refuser.ts');
  const { sweep } = await runCells(notebookOf([{ id: 'sweep', kind: 'layer-sweep', params: { layer: 1 } }]));
  expect(sweep.warnings).toContainEqual(expect.stringContaining('ONNX Runtime did not load'));
});

test('where ONNX Runtime has no build, WebAssembly gives the same answers', async () => {
  const processor = await nodeProcessor('cpu');
  expect(processor.platform).toBe('wasm');
  expect(processor.fallbacks).toEqual([
    { message: expect.stringMatching(/WebAssembly.*onnxruntime_binding.node'\.$/), failed: true },
  ]);
  const engine = await openEngine(await openModel(fixturePath('llama')), processor);
  const cases = parityCases('llama');
  const replies = await engine.run(cases.map(({ request }) => request)).finally(() => engine.close());
  for (const [i, reply] of replies.entries()) expectParity(cases[i], reply);
});

test('Firefox, which notices finished work only when something is submitted, is not waited for', async () => {
  vi.stubGlobal('navigator', { userAgent: 'Mozilla/5.0 (Windows NT 10.0; rv:153.0) Gecko/20100101 Firefox/153.0' });
  const waiting = [];
  const queue = {
    submit: vi.fn(() => waiting.shift()?.()),
    onSubmittedWorkDone: () => new Promise((resolve) => waiting.push(resolve)),
  };
  vi.stubGlobal('GPUBufferUsage', {});
  const raw = {
    queue,
    createBuffer: () => ({ size: 0 }),
    limits: {},
    lost: new Promise(() => {}),
    pushErrorScope() {},
    popErrorScope: async () => null,
  };
  const adapter = { info: {}, features: new Set(), limits: {}, requestDevice: async () => raw };
  await (await Device.open({ requestAdapter: async () => adapter })).finish();
  expect(queue.submit.mock.calls).toEqual([[[]]]);
});

test('Git is told to convert no line ends, whatever the user has set', () => {
  expect(readFileSync('.gitattributes', 'utf8')).toMatch(/^\* text=auto eol=lf$/m);
});
