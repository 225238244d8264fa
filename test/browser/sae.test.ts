import { afterAll, expect, test } from 'vitest';
import { openWorker } from '../../scripts/in-worker.js';
import torch from '../fixtures/sae/adam.json';

const worker = await openWorker('test/browser/sae-worker.ts');
afterAll(() => worker.close());

test.each(['cpu', 'webgpu'])('Chromium takes PyTorch’s ten Adam steps on %s', async (backend) => {
  const { result } = await worker.run('test/fixtures/sae/saelens/topk', backend);
  for (const [name, expected] of Object.entries(torch.end)) {
    expect(Math.max(...expected.map((value, i) => Math.abs(result[name][i] - value))), name).toBeLessThan(1e-5);
  }
});
