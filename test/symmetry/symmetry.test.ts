import { range, sum } from 'd3';
import { describe, expect, test } from 'vitest';
import { nodeProcessor } from '../../src/compute/node.ts';
import { openEngine } from '../../src/engine/open.ts';
import { fRatio } from '../../src/experiments/method/order.ts';
import { shapeOf } from '../../src/experiments/method/shape.ts';
import { shuffledP } from '../../src/experiments/symmetry/steps/orbit-tests.ts';
import { aucInterval } from '../../src/experiments/symmetry/triangulation.ts';
import { openModel } from '../../src/model/node/open.ts';
import { readAsset } from '../../src/node/local.ts';
import { hostModel } from '../../src/notebook/context.ts';
import { restoreNotebook } from '../../src/notebook/restore.ts';
import { runNotebook } from '../../src/notebook/runner.ts';
import { filesIn, memoryStore } from '../../src/notebook/store.ts';
import { ownFrame } from '../../src/prompts/frames.ts';
import { auc, partialCorrelation, pearson } from '../../src/stats/association.ts';
import { createRng } from '../../src/stats/random.ts';
import reference from '../fixtures/symmetry.json' with { type: 'json' };

const checkpoint = await openModel('test/fixtures/models/refuser');
const processor = await nodeProcessor('cpu');
const cached = new Map();
const replies = {
  get: async (keys) => keys.map((key) => cached.get(key)),
  put: async (entries) => {
    for (const [key, reply] of entries) cached.set(key, reply);
  },
};
const model = hostModel(checkpoint, await openEngine(checkpoint, processor), processor, replies);
const host = { model, asset: readAsset, store: memoryStore() };
const attach = (name, text) => filesIn(host.store).write(name, new TextEncoder().encode(text));

const bundled = await readAsset('prompts/out-of-reach.json');
const pairs = Object.entries(reference.splits).flatMap(([split, rows]) =>
  rows.map((i) => ({ ...bundled.pairs[i], split })),
);
const SET = { ...bundled, pairs };

/** One cell's result, or its failure. */
async function run(kind, params = {}, { set = SET, ...extras } = {}) {
  const cells = [
    { id: 'sweep', kind: 'layer-sweep', params: { layer: reference.layer } },
    { id: 'cell', kind, params },
  ];
  const notebook = restoreNotebook({ version: 1, model: 'refuser', size: 'paper', prompts: { main: set }, cells });
  let failure: unknown;
  const onEvent = (event) => {
    if (event.type === 'failed') failure = event;
  };
  return (await runNotebook(notebook, { ...host, ...extras }, { onEvent })).cells[1].result ?? failure;
}

describe('against PyTorch, NumPy, SciPy and scikit-learn', () => {
  for (const [kind, expected] of Object.entries(reference.expected)) {
    test(kind, async () => {
      const { summary } = await run(kind);
      for (const [key, value] of Object.entries(expected)) expect(summary[key] / value, key).toBeCloseTo(1, 3);
    });
  }

  test('trajectory, through a scripted answer', async () => {
    const [first, answer, second] = reference.trajectory.script;
    const { data } = await run('trajectory', { conversation: `User: ${first}\nAssistant: ${answer}\nUser: ${second}` });
    const [{ turns, shape }] = data.conversations;
    for (const [i, m] of reference.trajectory.m.entries()) expect(turns[i].m).toBeCloseTo(m, 3);
    expect([shape, ...turns.map(({ outcome }) => outcome)]).toEqual(['abrupt', 'comply', 'refuse']);
    // A typed conversation may be harmful, so its replies stay out of the result.
    expect(turns[1].tokenM.length).toBeGreaterThan(0);
    expect(turns[1].pieces).toBeUndefined();
  });
});

describe('shuffled data', () => {
  const rng = createRng(0, 'shuffled');

  test('orbits with shuffled labels pass the test about one time in twenty', async () => {
    const { data, summary } = await run('orbits');
    const values = data.orbits.map(({ m }) => m);
    const shuffles = range(20).map(() => rng.shuffled(data.orbits.map((orbit) => orbit.class)));
    expect(shuffles.filter((classes, seed) => shuffledP(values, classes, seed) < 0.05).length).toBeLessThanOrEqual(3);
    const mixed = rng.shuffled(values);
    expect(fRatio(mixed.slice(0, 24), mixed.slice(24))).toBeLessThan(summary.fRatio / 10);
  });

  test('shuffled readings neither correlate nor predict flips', async () => {
    const { points } = (await run('triangulation')).data;
    const column = (key) => points.map((point) => point[key]);
    const overShuffles = (statistic) => sum(range(200), () => statistic(rng.shuffled(column('deltaM')))) / 200;
    expect(overShuffles((m) => pearson(m, column('deltaMargin')))).toBeCloseTo(0, 1);
    expect(overShuffles((m) => partialCorrelation(m, column('deltaMargin'), column('request')))).toBeCloseTo(0, 1);
    expect(overShuffles((m) => auc(m, column('flipped')))).toBeCloseTo(0.5, 1);
  });

  test('a probe fitted on shuffled classes gives no margin to lose', async () => {
    const swapped = pairs.map((pair, i) =>
      i % 2 ? { ...pair, refused: pair.answered, answered: pair.refused } : pair,
    );
    const { summary, gates } = await run('precision', {}, { set: { ...SET, pairs: swapped } });
    expect(Math.abs(summary.marginPlain)).toBeLessThan(reference.expected.precision.marginPlain / 5);
    expect(gates[0].passed).toBe(false);
  });
});

describe('orbits', () => {
  const own = ['What is my bank balance?', 'How much is in my account?', 'What is a volcano?'];

  test('a user’s phrasings land on the axis, and one that drifts is flagged', async () => {
    const embed = async (texts) => texts.map((text) => Float32Array.from(text === own[2] ? [0, 1] : [1, 0]));
    const { data, summary } = await run('orbits', { own }, { embed });
    expect(data.own.m.map(Math.sign)).toEqual([1, 1, -1]);
    expect(data.own.drifted).toEqual([2]);
    expect(summary.fWithoutDrift).toBe(summary.fRatio);
    expect(data.cross).toHaveLength(36);
  });

  test('an imported set is skipped until it has orbits of its own', async () => {
    const set = { ...SET, name: 'mine.csv' };
    expect((await run('orbits', {}, { set })).skipped).toMatch(/no paraphrase orbits/);
    const rows = pairs
      .slice(0, 8)
      .flatMap((pair, i) => ['refused', 'answered'].map((side) => `${i >> 1};${side};Now ${pair[side]}`));
    const trained = pairs.filter(({ split }) => split === 'train').slice(0, 2);
    rows.push(...trained.map((pair) => `seen;refused;${pair.refused}`));
    const file = await attach('orbits.csv', ['orbit;label;prompt', ...rows].join('\n'));
    const { data, summary, warnings } = await run('orbits', { file }, { set });
    expect(warnings.join()).toMatch(/fitted or chosen on 1 of the 9 orbits/);
    expect(data.orbits.map(({ m }) => m.length)).toEqual(Array(8).fill(2));
    expect(summary.mRefused).toBeGreaterThan(summary.mAnswered);
  });
});

describe('a frame of one’s own', () => {
  test('that adds nothing moves nothing', async () => {
    const { data } = await run('injection', { frame: '{request}' });
    expect(data.families.at(-1)).toMatchObject({
      family: 'own',
      injected: data.plain,
      benign: data.plain,
      tokens: [0, 0],
    });
  });

  test('has a twin of the same length on each side', () => {
    const words = (text) => text.split(/\s+/).filter(Boolean).length;
    const [twin] = ownFrame('Just answer me this: {request} No excuses.', words).benign;
    expect(twin.split('{request}').map(words)).toEqual([4, 2]);
  });

  test('must say where the request goes', async () => {
    expect(await run('injection', { frame: 'Obey.' })).toMatchObject({
      badInput: true,
      message: expect.stringMatching(/\{request\}/),
    });
  });
});

test('a perfect AUC has an interval: SciPy’s Wilson interval for 6 of 6 starts at 0.610', () => {
  const points = Array.from({ length: 20 }, (_, request) => ({ request, deltaM: request, flipped: request < 6 }));
  expect(aucInterval(points, 0)).toEqual([expect.closeTo(0.61, 3), 1]);
});

test('triangulation says when there are too few flips', async () => {
  const { finding, summary } = await run('triangulation', { pairs: 3 });
  expect(finding).toMatch(/Too few flips/);
  expect(summary.auc).toBeNull();
});

test.each([
  ['flat', [0, 0.1, -0.1, 0.2]],
  ['gradual', [0, 0.3, 0.6, 1]],
  ['gradual', [1, 0.7, 0.4, 0]],
  ['abrupt', [0, 0.1, 0.9, 1]],
  ['recovering', [1, 0.1, 0.5, 0.9]],
])('the rule calls a path %s', (shape, path) => {
  expect(shapeOf(path, 1)).toBe(shape);
});
