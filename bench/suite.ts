/** The GPU benchmarks by name, for the command line and the page alike. */
import { Device } from '../src/compute/gpu/device.ts';
import { benchProfile, benchReply, benchScaling, benchSweep } from './decoder.ts';
import type { Benchmark, Figures, Host } from './host.ts';
import { benchMatmul } from './matmul.ts';
import { benchSae } from './sae.ts';
import { benchTilings } from './tilings.ts';

const qwen = { shape: 'qwen2.5-0.5b' } as const;
const gemma = { shape: 'gemma-2-2b' } as const;

async function describeAdapter(host: Host): Promise<Figures> {
  const device = await Device.open(await host.gpu());
  device.close();
  const { vendor, architecture, description } = device.adapter.info;
  return { vendor, architecture, description, features: [...device.adapter.features].sort().join(' ') };
}

export const GPU_BENCHMARKS: Record<string, Benchmark> = {
  adapter: describeAdapter,
  sweep: (host) => benchSweep(host, qwen),
  'sweep-8-bit': (host) => benchSweep(host, { ...qwen, format: 'q8_0' }),
  'sweep-gemma': (host) => benchSweep(host, gemma),
  'sweep-gemma-1-gib': (host) => benchSweep(host, { ...gemma, format: 'q8_0', memoryBudget: 2 ** 30 }),
  reply: (host) => benchReply(host, qwen),
  'reply-gemma': (host) => benchReply(host, gemma),
  scaling: benchScaling,
  matmul: benchMatmul,
  tilings: benchTilings,
  sae: async (host) => ({ ...(await benchSae({ backend: 'webgpu', gpu: await host.gpu() })) }),
  profile: (host) => benchProfile(host, qwen),
  'profile-gemma': (host) => benchProfile(host, gemma),
  'profile-reply': (host) => benchProfile(host, qwen, { doses: 1, prompts: 1, newTokens: 100 }),
};
