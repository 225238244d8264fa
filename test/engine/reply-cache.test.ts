import 'fake-indexeddb/auto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { range } from 'd3';
import { openDB } from 'idb';
import { afterAll, describe, expect, test } from 'vitest';
import { browserReplyStore } from '../../src/engine/browser-store.ts';
import { withCache } from '../../src/engine/cache.ts';
import { diskReplyStore } from '../../src/engine/node/disk-store.ts';
import { hostModel } from '../../src/notebook/context.ts';

const root = mkdtempSync(join(tmpdir(), 'yantra-replies-'));
afterAll(() => rmSync(root, { recursive: true }));

const replyTo = ({ tokens }) => ({
  generated: tokens.map((token) => token + 1),
  readings: [[Float32Array.of(0.1, ...tokens)]],
});
const requests = range(5).map((i) => ({ tokens: [i, 7], generate: 2 }));

/** Answers in order, and dies after `lifetime` replies. */
function countingEngine(lifetime = Number.POSITIVE_INFINITY) {
  const asked = [];
  async function run(batch, { onToken, onReply } = {}) {
    return batch.map((request, i) => {
      if (asked.length >= lifetime) throw new Error('killed');
      asked.push(request);
      const reply = replyTo(request);
      for (const token of reply.generated) onToken?.(i, token);
      onReply?.(i, reply);
      return reply;
    });
  }
  return { asked, run };
}

describe.each([
  ['disk', (name) => diskReplyStore(join(root, name))],
  ['IndexedDB', (name) => browserReplyStore(1e6, name)],
])('on %s', (_, openStore) => {
  test('a killed run resumes, and its callbacks name the right requests', async () => {
    await expect(withCache(countingEngine(3), openStore('resume'), 'm').run(requests)).rejects.toThrow('killed');
    const engine = countingEngine();
    const tokens = requests.map(() => []);
    const told = [];
    const replies = await withCache(engine, openStore('resume'), 'm').run(requests, {
      onToken: (i, token) => tokens[i].push(token),
      onReply: (i) => told.push(i),
    });
    expect(engine.asked).toEqual(requests.slice(3));
    expect(replies.map(({ readings }) => [...readings[0][0]])).toEqual(
      requests.map((r) => [...replyTo(r).readings[0][0]]),
    );
    expect([tokens, told]).toEqual([requests.map((request) => replyTo(request).generated), range(5)]);
  });

  test('two runs at once compute what they share once, and one takes over if the other fails', async () => {
    const engine = countingEngine();
    const { run } = withCache(engine, openStore('together'), 'm');
    const [first, second] = await Promise.all([run(requests.slice(0, 4)), run(requests.slice(2))]);
    expect(engine.asked).toEqual(requests);
    expect([...first, second[2]].map(({ generated }) => generated)).toEqual(requests.map((r) => replyTo(r).generated));
    expect(second[0].generated).toEqual(first[2].generated);

    let calls = 0;
    const failsOnce = { run: (...given) => countingEngine(calls++ === 0 ? 1 : undefined).run(...given) };
    const cached = withCache(failsOnce, openStore('taken over'), 'm');
    const outcomes = await Promise.allSettled([cached.run(requests), cached.run(requests)]);
    expect(outcomes.map(({ value }) => value?.length)).toEqual([undefined, 5]);
  });

  test('only the same request in the same scope is a hit', async () => {
    const engine = countingEngine();
    const store = openStore('keys');
    const ablate = (alpha, last = 1) => [{ kind: 'ablate', directions: [Float32Array.of(1, last)], alpha }];
    const changes = [
      {},
      { tokens: [1] },
      { generate: 3 },
      { stop: false },
      { sampling: { temperature: 1, seed: 1 } },
      { taps: [{ site: { kind: 'embed' }, read: { kind: 'vectors' } }] },
      { edits: ablate(1) },
      { edits: ablate(0.5) },
      { edits: ablate(1, 2) },
    ];
    const run = (change, scope = 'm') => withCache(engine, store, scope).run([{ ...requests[0], ...change }]);
    for (const change of changes) await run(change);
    await run({}, 'another model');
    expect(engine.asked.length).toBe(changes.length + 1);
    for (const change of [...changes, { edits: ablate(0), stop: true }, { edits: ablate(undefined) }])
      await run(change);
    expect(engine.asked.length).toBe(changes.length + 1);
  });
});

test('a torn or altered file is a miss, and is replaced', async () => {
  const store = diskReplyStore(join(root, 'torn'));
  const path = join(root, 'torn', 'ab', 'abcd');
  const reply = replyTo(requests[1]);
  for (const damage of [(bytes) => bytes.subarray(0, 40), (bytes) => bytes.fill(0, bytes.length - 30), () => '']) {
    await store.put([['abcd', reply]]);
    expect((await store.get(['abcd']))[0].generated).toEqual(reply.generated);
    writeFileSync(path, damage(readFileSync(path)));
    expect(await store.get(['abcd'])).toEqual([undefined]);
  }
});

test('a store that cannot be written is reported, and the run goes on', async () => {
  writeFileSync(join(root, 'file'), '');
  const errors = [];
  const engine = withCache(countingEngine(), diskReplyStore(join(root, 'file')), 'm', (error) =>
    errors.push(error.code),
  );
  expect(await engine.run(requests)).toEqual(requests.map(replyTo));
  expect(errors).toEqual(['ENOTDIR']);
});

test('the browser store drops its oldest replies to stay within its limit', async () => {
  const store = browserReplyStore(15_000, 'bounded');
  const sized = (numbers) => ({ generated: [], readings: [[new Float32Array(numbers)]] });
  for (const key of 'abcde')
    await store.put([
      [key, sized(1000)],
      [key, sized(1000)],
    ]);
  await store.put([['huge', sized(5000)]]);
  expect((await store.get([...'abcde', 'huge'])).map(Boolean)).toEqual([false, false, true, true, true, false]);
  expect(await store.bytes()).toBeLessThan(15_000);
  await store.clear();
  expect([await store.get(['e']), await store.bytes()]).toEqual([[undefined], 0]);
});

test('a reply that is written again outlives its first record', async () => {
  const store = browserReplyStore(1100, 'again');
  const held = [];
  for (const key of 'abac') {
    await store.put([[key, { generated: [], readings: [] }]]);
    held.push((await store.get([...'abc'])).map((reply, i) => (reply ? 'abc'[i] : '')).join(''));
  }
  expect(held).toEqual(['a', 'ab', 'ab', 'ac']);
});

test('the browser store sees another tab’s replies, and those that are a record each', async () => {
  const [ours, theirs] = [browserReplyStore(1e6, 'tabs'), browserReplyStore(1e6, 'tabs')];
  expect(await ours.get(['a'])).toEqual([undefined]);
  const replies = ['a', 'b', 'c'].map((_, i) => ({ generated: [i], readings: [] }));
  await theirs.put([
    ['a', replies[0]],
    ['b', replies[1]],
  ]);
  const database = await openDB('tabs');
  await database.put('replies', replies[2], 'c');
  await database.add('ages', { key: 'c', bytes: 132 });
  expect(await ours.get(['a', 'b', 'c'])).toEqual(replies);
});

test('one precision’s replies never answer for the other', async () => {
  const [store, checkpoint] = [diskReplyStore(join(root, 'precisions')), { info: { identity: 'a', format: 'bf16' } }];
  const asked = [];
  for (const arithmetic of [undefined, 'matrices', 'f32']) {
    const engine = countingEngine();
    await hostModel(checkpoint, engine, { backend: 'webgpu', arithmetic }, store).engine.run(requests);
    asked.push(engine.asked.length);
  }
  expect(asked).toEqual([5, 5, 0]);
});
