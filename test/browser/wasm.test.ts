import { appendFileSync, cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { openWorker } from '../../scripts/in-worker.js';
import { openModel } from '../../src/model/node/open.ts';
import { expectParity, fixturePath, parityCases } from '../support/parity.ts';

const worker = await openWorker('test/browser/wasm-worker.ts');
afterAll(() => worker.close());

// The families that differ most. In Node, the same graphs run for all.
test.each([...['qwen2', 'gemma3', 'olmo2', 'gpt2'].map((family) => [family, false]), ['gemma2', true]])(
  '%s matches PyTorch in WebAssembly, with isolation %s',
  async (family, isolated) => {
    const cases = parityCases(family);
    const input = cases.map(({ request }) => request);
    const { result, requests } = await worker.run(fixturePath(family), input, { isolated });
    for (const [i, item] of cases.entries()) expectParity(item, result.replies[i]);
    expect(result.ending).toBe('AbortError');
    expect(result.webGpu).not.toBe('none');
    if (!isolated) expect(result.threads).toBe(1);
    expect(requests.some((url) => url.endsWith('.wasm'))).toBe(true);
    expect(requests.filter((url) => !url.startsWith(worker.url))).toEqual([]);
  },
);

test('a folder with a file that is hashed in workers has the identity that Node gives it', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'yantra-large-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  cpSync(fixturePath('llama'), folder, { recursive: true });
  appendFileSync(join(folder, 'config.json'), ' '.repeat(17 * 2 ** 20));
  const { result, requests } = await worker.run(folder);
  expect(result.identity).toBe((await openModel(folder)).info.identity);
  expect(requests.some((url) => url.includes('/digest-'))).toBe(true);
});
