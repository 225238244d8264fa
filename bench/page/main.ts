/** Runs the benchmarks named in the query, and posts each line of results to bench/chromium.js. */
import { messageOf } from '../../src/model/errors.ts';
import { type Benchmark, type Host, rounded } from '../host.ts';
import { checkKernels } from '../kernels.ts';
import { GPU_BENCHMARKS } from '../suite.ts';

const benchmarks: Record<string, Benchmark> = {
  ...GPU_BENCHMARKS,
  kernels: () => checkKernels({ backend: 'webgpu', gpu: navigator.gpu }),
  'matmul-onnx': async () => (await import('../onnx-matmul.ts')).benchOnnxMatmul(),
};

const host: Host = {
  gpu: async () => navigator.gpu,
  scriptBytes: () => (performance as Performance & { memory: { usedJSHeapSize: number } }).memory.usedJSHeapSize,
};

async function figuresOf(name: string): Promise<object> {
  if (!Object.hasOwn(benchmarks, name)) return { error: `Choose from ${Object.keys(benchmarks).join(', ')}.` };
  return benchmarks[name](host).then(rounded, (error) => ({ error: messageOf(error) }));
}

for (const benchmark of new URLSearchParams(location.search).getAll('run'))
  await fetch('/result', { method: 'POST', body: JSON.stringify({ benchmark, ...(await figuresOf(benchmark)) }) });
