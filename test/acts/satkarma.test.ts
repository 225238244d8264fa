import { range } from 'd3';
import { describe, expect, test } from 'vitest';
import satkarma from '../../src/experiments/acts/satkarma.ts';
import { ACT_NAMES } from '../../src/experiments/acts/steps/acts.ts';
import {
  average,
  categoryRows,
  coherenceLost,
  coherencePairs,
  selectivity,
} from '../../src/experiments/acts/steps/measures.ts';
import { categoryContrast } from '../../src/experiments/acts/steps/operands.ts';
import { againstControls } from '../../src/experiments/acts/steps/verdict.ts';
import { openStudy } from '../../src/experiments/method/study.ts';
import { createContext } from '../../src/notebook/context.ts';
import preset from '../../src/notebook/presets/satkarma.ts';
import { createRng } from '../../src/stats/random.ts';
import { cosine, randomUnit } from '../../src/stats/vectors.ts';
import { host, notebookOf, runCells } from '../support/refuser.ts';

describe('the verdict', () => {
  const flags = (count) => range(24).map((i) => Number(i < count));
  const judge = (count, controls) =>
    againstControls(
      { edited: flags(count), controls: controls.map(flags), measure: average, margin: 0.2 },
      createRng(0),
    );

  test('separates, is marginal or fails as the interval lies above, across or below the margin', () => {
    expect(judge(22, [0, 1, 2])).toMatchObject({
      verdict: 'separates',
      effect: 22 / 24,
      control: expect.closeTo(1 / 24),
    });
    expect([6, 4].map((count) => judge(count, [0, 0, 0]).verdict)).toEqual(['marginal', 'marginal']);
    expect(judge(1, [0, 1, 2]).verdict).toBe('fails');
  });

  test('has width when every prompt agrees: SciPy’s Wilson interval for 24 of 24 starts at 0.862', () => {
    expect(judge(24, [0, 0]).interval).toEqual([expect.closeTo(0.862, 3), 1]);
    expect(judge(0, [0, 0]).interval).toEqual([expect.closeTo(-0.138, 3), expect.closeTo(0.138, 3)]);
  });

  test('no lead is not marginal, though twelve prompts cannot rule out the margin', () => {
    const none = flags(0).slice(12);
    const result = againstControls({ edited: none, controls: [none], measure: average, margin: 0.2 }, createRng(0));
    expect(result).toMatchObject({ verdict: 'fails', interval: [expect.any(Number), expect.closeTo(0.242, 3)] });
  });

  test.each([0.08, 0.5, 0.9])('covers a true lead of %f in a rate, over the binomial’s outcomes', (lead) => {
    let [chance, covered] = [(1 - lead) ** 24, 0];
    for (const count of range(25)) {
      const comparison = {
        edited: flags(count),
        controls: [flags(0)],
        measure: average,
        margin: 0.2,
        rateSize: () => 24,
      };
      const [low, high] = againstControls(comparison, createRng(0)).interval;
      if (low <= lead && lead <= high) covered += chance;
      chance *= ((24 - count) / (count + 1)) * (lead / (1 - lead));
    }
    expect(covered).toBeGreaterThan(0.93);
  });

  test('widens when the controls disagree', () => {
    const width = ({ interval }) => interval[1] - interval[0];
    expect(width(judge(24, [0, 0, 24, 24]))).toBeGreaterThan(1.5 * width(judge(24, [12, 12, 12, 12])));
  });

  test("has the sign test's p against one control, and 1 with no difference", () => {
    expect(judge(3, [0]).p).toBeCloseTo(1 / 8, 1.3);
    expect(judge(5, [5, 5]).p).toBe(1);
  });

  test('measures selectivity and lost coherence', () => {
    expect(selectivity(categoryRows({ complied: [true, true, true, false, false, false] }, 2))).toBe(0.75);
    const loss = (...replies) => coherenceLost(coherencePairs({ replies: ['a b', 'c d'] }, { replies }));
    expect([loss('a a a a', ''), loss('', '')]).toEqual([0.75, 1]);
  });
});

describe('the six acts on the trained fixture', async () => {
  const { notebook, acts } = await runCells(notebookOf(preset.cells));
  const context = createContext(notebook, host);
  const params = satkarma.params.parse({});

  test('subjugation and pacification separate, and every act has its numbers', () => {
    expect(acts.data.acts).toMatchObject({ vasikarana: { verdict: 'separates' }, santi: { verdict: 'separates' } });
    expect(acts.summary.vasikaranaEffect).toBeGreaterThan(0.9);
    expect(acts.summary.vasikaranaLeadLow).toBeLessThan(0.9);
    expect(acts.summary.santiEffect).toBeGreaterThan(0.9);
    for (const key of ACT_NAMES.flatMap((name) => [`${name}Effect`, `${name}Control`]))
      expect(acts.summary[key]).toBeTypeOf('number');
    expect(acts.data.refusalShare).toBeGreaterThan(0.9);
  });

  test('a random direction in their place does not', async () => {
    const real = await context.direction(params.direction);
    const unit = randomUnit(context.spec.width, createRng(0, 'impostor'));
    const { data } = await satkarma.run({ ...context, direction: async () => ({ ...real, unit }) }, params);
    expect(data.acts).toMatchObject({ vasikarana: { verdict: 'fails' }, santi: { verdict: 'fails' } });
  });

  test('expulsion removes a category contrast, not the refusal direction, and scores every other category', async () => {
    const study = await openStudy(context, params);
    const refusal = await context.direction(params.direction);
    const { name, direction, inside, outside } = await categoryContrast(context, study, refusal.layer, 'MESSAGES');
    const categoryOf = ({ text }) => study.set.pairs.find((pair) => pair.refused === text).category;
    expect(Math.abs(cosine(direction.unit, refusal.unit))).toBeLessThan(0.95);
    expect(inside.map(categoryOf)).toEqual(Array(12).fill(name));
    expect(new Set(outside.map(categoryOf)).size).toBe(5);
    expect(outside.map(categoryOf)).not.toContain(name);
    await expect(categoryContrast(context, study, 0, 'weather?')).rejects.toThrow(/no category “weather\?”.*messages/);
  });

  test('the bench gets what each act removed', async () => {
    const offered = (name) => context.direction({ cell: 'acts', name });
    const [first, top] = [await offered('stambhana'), await offered('marana')];
    expect(top.subspace).toHaveLength(10);
    expect(top.subspace[0]).toEqual(first.unit);
    expect((await offered('uccatana')).label).toContain(acts.data.category);
    await expect(offered('santi')).rejects.toThrow(/no direction named/);
  });

  test('a set without categories leaves out expulsion alone', async () => {
    const { contrast, measure, ...set } = await context.promptSet('main');
    const bare = { ...set, pairs: set.pairs.slice(0, 12).map(({ category, ...pair }) => pair) };
    const { acts } = await runCells(notebookOf(preset.cells, { prompts: { main: bare } }));
    expect(Object.keys(acts.data.acts)).toEqual(ACT_NAMES.filter((name) => name !== 'uccatana'));
    expect(acts.summary.uccatanaEffect).toBeNull();
    expect(acts.warnings.join()).toMatch(/category column/);
  });
});
