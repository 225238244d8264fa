import { test } from 'vitest';
import { nodeProcessor } from '../src/compute/node.ts';
import { openEngine } from '../src/engine/open.ts';
import { openModel } from '../src/model/node/open.ts';
import { expectParity, FAMILIES, fixturePath, parityCases } from './parity.ts';

test.each(FAMILIES)('%s', async (f) => {
  const engine = await openEngine(await openModel(fixturePath(f)), await nodeProcessor('cpu'));
  const cases = parityCases(f);
  const replies = await engine.run(cases.map((c) => c.request));
  for (const [i, c] of cases.entries()) expectParity(c, replies[i]);
});
