import { range } from 'd3';
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { InputError } from '../../src/base/errors.ts';
import { nodeProcessor } from '../../src/compute/node.ts';
import { Interrupted } from '../../src/engine/backend.ts';
import { withCache } from '../../src/engine/cache.ts';
import { openBackend } from '../../src/engine/open.ts';
import { createEngine } from '../../src/engine/schedule/scheduler.ts';
import { openModel } from '../../src/model/node/open.ts';
import { fixturePath } from '../support/parity.ts';
import { spyOn } from './backend-spy.ts';
import { expectSameReply, resid, wavy } from './conformance.ts';

const checkpoint = await openModel(fixturePath('llama'));
const backend = await openBackend(checkpoint, { ...(await nodeProcessor('cpu')), threads: 1 });
afterAll(() => backend.close());
const { width, layers, vocabulary, contextLimit } = checkpoint.spec;

function open(capacity = {}, stopTokens = []) {
  const spy = spyOn(backend, capacity);
  return { spy, ...createEngine(spy, stopTokens) };
}

const direction = wavy(width, 1);
const ablate = (alpha, more = {}) => ({ kind: 'ablate', directions: [direction], alpha, ...more });
const add = (layer, more = {}) => ({ kind: 'add', layer, vector: direction, ...more });
const vectors = (layer, more = {}) => ({ site: resid(layer), read: { kind: 'vectors' }, ...more });
const head = (layer, head) => ({ kind: 'head_out', layer, head });
const patch = (site, tokens, more = {}) => ({ kind: 'patch', site, sources: [{ tokens }], ...more });
/** Six shared tokens, then two of its own. */
const prompt = (i) => [1, 2, 3, 4, 5, 6, 10 + i, 9];

describe('work that is saved', () => {
  test('a prefix is computed once for each dose, and nothing is padded', async () => {
    const { run, spy } = open();
    await run(
      [0.5, 1].flatMap((alpha) => range(5).map((i) => ({ tokens: prompt(i), edits: [ablate(alpha)], generate: 1 }))),
    );
    expect(spy.work()).toBe(2 * (6 + 5 * 2) * layers);
  });

  test('rows share the positions before their edits begin', async () => {
    const { run, spy } = open();
    await run([1, 2, 3].map((alpha) => ({ tokens: prompt(0), edits: [ablate(alpha, { from: 5 })], generate: 1 })));
    expect(spy.work()).toBe((5 + 3 * 3) * layers);
  });

  test('two long prefixes beat the short one that they have in common', async () => {
    const { run, spy } = open();
    await run([20, 30].flatMap((first) => range(3).map((i) => ({ tokens: [1, first, ...prompt(i)], generate: 1 }))));
    expect(spy.work()).toBe(2 * (8 + 3 * 2) * layers);
  });

  test('equal rows are computed once, however their edits are spelt, and each gets its own taps', async () => {
    const { run, spy } = open();
    const copy = { kind: 'ablate', directions: [direction.slice()], mode: 'stream', from: 0 };
    const replies = await run([
      { tokens: prompt(0), generate: 2, edits: [ablate(1)], taps: [vectors(0), vectors(1)] },
      { tokens: prompt(0), generate: 2, edits: [ablate(0), copy], taps: [vectors(1)] },
    ]);
    expect([spy.work(), spy.decodes]).toEqual([8 * layers, [1]]);
    expect(replies[1]).toEqual({ generated: replies[0].generated, readings: [replies[0].readings[1]] });
  });

  test('blocks above the last tap, and below the first edit, are skipped', async () => {
    const low = open();
    await low.run([{ tokens: prompt(0), taps: [vectors(0)] }]);
    expect(low.spy.work()).toBe(8);

    const late = open();
    const edits = range(4).map((phase) => [add(1, { vector: wavy(width, phase + 1) })]);
    await late.run(edits.map((edits) => ({ tokens: prompt(0), edits, taps: [vectors(2)] })));
    expect(late.spy.work()).toBe(8 * 2 + 4 * 8);

    // Where blocks are quicker than moving a residual, the rows go through them all.
    const quick = open({ blocksAMove: 3 });
    await quick.run(edits.map((edits) => ({ tokens: prompt(0), edits, taps: [vectors(2)] })));
    expect(quick.spy.work()).toBe(4 * 8 * 3);
  });

  test('a sweep of patches runs its source once, and shares the blocks and positions before each patch', async () => {
    const { run, spy } = open();
    const edits = [1, 2].flatMap((layer) => range(4).map((i) => [patch(head(layer, i), prompt(1), { from: 6 })]));
    await run(edits.map((edits) => ({ tokens: prompt(0), edits, taps: [vectors(2)] })));
    const [source, trunk, patched] = [8 * 3, 8 * 2, (6 + 4 * 2) * (2 + 1)];
    expect(spy.work()).toBe(source + trunk + patched);
  });

  test('a wave holds no more set values than its cache holds residuals', async () => {
    const { run, spy } = open({ slots: 20 });
    const everywhere = (i) => range(layers).map((layer) => patch(resid(layer), [i, 2, 3, 4, 5]));
    await run(range(4).map((i) => ({ tokens: [1, 1, 1, 1, 1], edits: everywhere(i), generate: 1 })));
    expect(spy.waveSlots).toEqual([20, 5, 5, 5, 5]);
  });

  test('finished rows are dropped, and a stop token is left out', async () => {
    const lengths = open();
    const [, , { generated }] = await lengths.run([2, 3, 5].map((generate, i) => ({ tokens: prompt(i), generate })));
    expect(lengths.spy.decodes).toEqual([3, 2, 1, 1]);

    const stop = generated.at(-1);
    const request = { tokens: prompt(2), generate: 5 };
    const replies = await open({ steps: () => 4 }, [stop]).run([request, { ...request, stop: false }]);
    expect(replies.map((reply) => reply.generated)).toEqual([generated.slice(0, generated.indexOf(stop)), generated]);
  });

  test('ten times the rows take no more slots, and no more than ten times the work', async () => {
    const [few, many] = await Promise.all(
      [12, 120].map(async (rows) => {
        const { run, spy } = open({ slots: 30, tokens: 16 });
        await run(range(rows).map((i) => ({ tokens: prompt(i), generate: 3 })));
        return spy;
      }),
    );
    expect([Math.max(...few.waveSlots), Math.max(...many.waveSlots)]).toEqual([30, 30]);
    expect(many.work()).toBeLessThanOrEqual(10 * few.work());
    expect(many.passes.every(({ spans }) => spans.flatMap((span) => span.tokens).length <= 16)).toBe(true);
  });
});

test('any row gives the same answer alone as in any batch, at any capacity', async () => {
  const edits = fc.subarray([
    ablate(0.5),
    ablate(1, { mode: 'writes', from: 2 }),
    add(0, { from: 3 }),
    add(1),
    patch(head(1, 2), [5, 6, 7, 8], { from: 2 }),
    { kind: 'set', site: head(0, 1), from: 1, to: 4 },
  ]);
  const taps = fc
    .subarray([
      vectors(0, { positions: 'all' }),
      vectors(1, { when: 'before' }),
      vectors(2),
      { site: resid(2), read: { kind: 'logprobs', tokens: [4] } },
      { site: resid(2), positions: 'generated', read: { kind: 'kl', against: [ablate(2), patch(resid(0), [9])] } },
      { site: head(1), read: { kind: 'attention' } },
      { site: resid(1), read: { kind: 'logit_contributions', tokens: [4, 5] } },
    ])
    .filter((taps) => taps.length > 0);
  const tokens = fc.array(fc.integer({ min: 3, max: 4 }), { minLength: 1, maxLength: 7 });
  const requests = fc.array(fc.record({ tokens, edits, taps, generate: fc.constantFrom(1, 3) }), { maxLength: 10 });
  const capacity = fc.record({ slots: fc.integer({ min: 1, max: 40 }), tokens: fc.integer({ min: 1, max: 12 }) });
  const property = fc.asyncProperty(requests, capacity, async (batch, limits) => {
    const replies = await open(limits).run(batch);
    for (const [i, request] of batch.entries()) expectSameReply(replies[i], (await open().run([request]))[0]);
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

describe('a run in progress', () => {
  const requests = range(6).map((i) => ({
    tokens: prompt(i),
    generate: 4,
    taps: [vectors(1, { positions: 'generated' })],
  }));

  async function watch(engine) {
    const seen = { tokens: requests.map(() => []), replies: [], shares: [] };
    const replies = await engine.run(requests, {
      onToken: (index, token) => seen.tokens[index].push(token),
      onReply: (index, reply) => seen.replies.push([index, structuredClone(reply)]),
      onProgress: (done, total) => seen.shares.push(done / total),
    });
    expect(seen.tokens).toEqual(replies.map(({ generated }) => generated));
    expect(seen.replies.sort(([a], [b]) => a - b)).toEqual([...replies.entries()]);
    expect(seen.shares).toEqual([...seen.shares].sort());
    expect(seen.shares.at(-1)).toBe(1);
    return replies;
  }

  test('tells each token and reply once, even when the back end is interrupted and shrinks', async () => {
    const expected = await watch(open());
    const capacity = { slots: 100 };
    const engine = open(capacity);
    engine.spy.onBatch = () => {
      if (engine.spy.decodes.length < 2 || capacity.slots < 100) return;
      capacity.slots = 20;
      throw new Interrupted('out of memory');
    };
    for (const [i, reply] of (await watch(engine)).entries()) expectSameReply(reply, expected[i]);
    expect(Math.max(...engine.spy.waveSlots.slice(1))).toBeLessThanOrEqual(20);
    expect(engine.spy.openWaves).toBe(0);
  });

  test('gives up on a back end that never recovers', async () => {
    const { run, spy } = open();
    spy.onBatch = () => {
      throw new Interrupted('lost again');
    };
    await expect(run(requests)).rejects.toThrow('lost again');
  });

  test('stops at the next batch when cancelled, and frees its wave', async () => {
    const { run, spy } = open();
    const controller = new AbortController();
    const running = run(requests, { signal: controller.signal, onToken: () => controller.abort() });
    await expect(running).rejects.toMatchObject({ name: 'AbortError' });
    expect([spy.decodes, spy.openWaves]).toEqual([[], 0]);
  });

  test('waits for an interactive run, but not for another long one', async () => {
    const { run } = open();
    const order = [];
    const start = (name, interactive) =>
      run([{ tokens: [7], generate: 9 }], { interactive }).then(() => order.push(name));
    let others = null;
    function onToken() {
      others ??= [start('second', false), start('interactive', true)];
    }
    await run([{ tokens: prompt(0), generate: 3 }], { onToken }).then(() => order.push('first'));
    await Promise.all(others);
    expect(order).toEqual(['interactive', 'first', 'second']);
  });

  test('fails when its engine is closed', async () => {
    const { run, close, spy } = open();
    await expect(run(requests, { onToken: () => void close() })).rejects.toThrow(/unloaded/);
    expect(spy.openWaves).toBe(0);
  });
});

test.each([
  [{ tokens: [] }, /prompt is empty/],
  [{ tokens: [vocabulary] }, /Token id 263 is out of range/],
  [{ tokens: [1.5] }, /tokens\[0\]: expected a whole number/],
  [{ tokens: new Array(contextLimit + 1).fill(1) }, /8193 tokens, over the context limit of 8192/],
  [{ generate: contextLimit + 1 }, /over the context limit/],
  [{ generate: -1 }, /whole number/],
  [{ generate: 129, edits: [add(0)] }, /under an edit is limited to 128 tokens/],
  [{ edits: [ablate(1, { directions: [new Float32Array(3)] })] }, /wrong width: 3 numbers, where this model has 64/],
  [{ edits: [ablate(0, { directions: [new Float32Array(width)] })] }, /zero length/],
  [{ edits: [ablate(1, { directions: [] })] }, /at least one direction/],
  [{ edits: [ablate(Number.NaN)] }, /alpha: expected a finite number/],
  [{ edits: [ablate(1, { mode: 'writes', target: [] })] }, /stream mode only/],
  [{ edits: [ablate(1, { target: [direction] })] }, /needs 4 points/],
  [{ edits: [add(layers)] }, /Layer 3 is out of range/],
  [{ edits: [add(0, { from: -1 })] }, /from: expected a whole number from 0/],
  [{ edits: [add(0, { vector: direction.with(0, Number.NaN) })] }, /non-finite number/],
  [{ taps: [vectors(-1)] }, /Layer -1 is out of range/],
  [{ taps: [vectors(0, { read: { kind: 'top', k: 0 } })] }, /top 1 to 263/],
  [{ taps: [vectors(0, { read: { kind: 'kl', against: [add(9)] } })] }, /Layer 9/],
  [{ sampling: { temperature: 0, seed: 1 } }, /temperature/],
  [{ taps: [vectors(0, { positions: -2 })] }, /positions.*"last"/],
  [{ taps: [vectors(0, { when: 'during' })] }, /when.*"before"/],
  [{ taps: [vectors(0, { site: { kind: 'resid_pre', layer: 0 } })] }, /site.kind.*resid_post/],
  [{ taps: [vectors(0, { site: { kind: 'embed', layer: 0 } })] }, /site.*"layer"/],
  [{ taps: [vectors(0, { read: { kind: 'gradient' } })] }, /read.kind.*vectors/],
  [{ edits: [ablate(1, { mode: 'write' })] }, /mode.*"writes"/],
  [{ edits: [ablate(1, { layer: 1 })] }, /edits\[0\].*"layer"/],
  [{ edits: [add(0, { kind: 'scale' })] }, /kind.*ablate/],
  [{ edits: [add(0, { vector: 'north' })] }, /list of numbers/],
  [{ maxTokens: 5 }, /"maxTokens"/],
  [{ stop: 'no' }, /stop.*true or false/],
  [{ edits: [ablate(1, { layers: [0, 3] })] }, /Layer 3 is out of range/],
  [{ edits: [ablate(1, { layers: [2, 1] })] }, /runs upward/],
  [{ taps: [vectors(0, { positions: { last: 99 } })] }, /last 99 positions/],
  [{ taps: [vectors(0, { read: { kind: 'likelihood', tokens: [1, 2] } })] }, /one token a position: 1, not 2/],
  [{ taps: [vectors(0, { site: head(0, 4) })] }, /Head 4 is out of range: each layer of this model has heads 0 to 3/],
  [{ taps: [vectors(0, { read: { kind: 'attention' } })] }, /Attention is read at head_out, not at resid_post/],
  [{ taps: [{ site: head(0, 1), read: { kind: 'logits' } }] }, /not in the residual stream, so it has no logits/],
  [{ taps: [{ site: head(0), read: { kind: 'contributions', direction } }] }, /read at resid_post, not at head_out/],
  [{ taps: [vectors(0, { read: { kind: 'logit_contributions', tokens: [1, 263] } })] }, /Token id 263/],
  [{ edits: [{ kind: 'set', site: head(0, -1) }] }, /Head -1 is out of range/],
  [{ edits: [{ kind: 'set', site: head(0, 1), values: [direction] }] }, /64 numbers, where that head_out has 16/],
  [
    { edits: [{ kind: 'set', site: resid(0), values: [direction, direction], to: 3 }] },
    /one row of values or 3, not 2/,
  ],
  [{ edits: [{ kind: 'set', site: resid(0) }], generate: 129 }, /under an edit is limited to 128 tokens/],
  [
    { edits: [patch(resid(0), [1, 2], { from: 1, to: 3 })] },
    /needs position 2 of its source, which has positions 0 to 1/,
  ],
  [{ edits: [patch(resid(0), [1, 2], { from: 5 })] }, /needs position 5 of its source/],
  [{ edits: [patch(resid(0), [999])] }, /Token id 999/],
  [{ edits: [patch(resid(0), [1], { sources: [] })] }, /at least one source/],
  [
    { edits: [patch(resid(0), [1], { sources: [{ tokens: [1], edits: [patch(resid(0), [1])] }] })] },
    /sources\[0\].edits/,
  ],
])('bad request %# is refused before any work', async (fault, message) => {
  const { run, spy } = open();
  const error = await run([
    { tokens: [1], generate: 1 },
    { tokens: [1], ...fault },
  ]).catch((error) => error);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
  expect(spy.passes).toEqual([]);
});

describe.each(['the engine', 'the reply cache'])('an array that the caller refills, with %s', (name) => {
  const stored = new Map();
  const store = {
    get: async (keys) => keys.map((key) => stored.get(key)),
    put: async (entries) => entries.map(([key, reply]) => stored.set(key, reply)),
  };
  const { run } = name === 'the engine' ? open() : withCache(open(), store, 'scope');
  const adding = (vector) => [{ tokens: [1, 2], edits: [add(0, { vector })], taps: [vectors(1)] }];

  test('gives the reply to what it held at each call, even if the run is not over', async () => {
    const vector = wavy(width, 1);
    const first = run(adding(vector));
    vector.set(wavy(width, 2));
    const replies = [await first, await run(adding(vector))];
    expect(replies).toEqual([await open().run(adding(wavy(width, 1))), await open().run(adding(wavy(width, 2)))]);
    expect(replies[0]).not.toEqual(replies[1]);
  });

  test('is checked again, as is the rest of a request that was sound before', async () => {
    const vector = wavy(width, 3);
    const [sound] = adding(vector);
    await run([sound]);
    await expect(run([{ ...sound, generte: 2 }])).rejects.toThrow(/"generte"/);
    vector[0] = Number.NaN;
    await expect(run([sound])).rejects.toThrow(/non-finite number/);
  });
});
