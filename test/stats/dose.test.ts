import { readFileSync } from 'node:fs';
import { range } from 'd3';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { fitDose, logistic } from '../../src/stats/dose.ts';
import { bootstrapDose, ec50Interval } from '../../src/stats/dose-interval.ts';
import { createRng } from '../../src/stats/random.ts';

const scipy = JSON.parse(readFileSync('test/fixtures/dose-fits.json', 'utf8'));
const pointsOf = ({ doses, successes, n }) => doses.map((dose, i) => ({ dose, successes: successes[i], n }));
const evenly = (successes) => pointsOf({ doses: range(successes.length), successes, n: 24 });
const expectWithin = (actual, expected, share = 1e-3) => expect(Math.abs(actual / expected - 1)).toBeLessThan(share);

/** With under two doses on its rise, a range of midpoints and slopes fits a curve equally well. */
const isStep = ({ doses, midpoint, slope }) =>
  doses.filter((dose) => Math.abs(slope * (dose - midpoint)) < 9).length < 2;

describe('the logistic fit', () => {
  test("gives the paper's figures on the paper's curve", () => {
    const fit = fitDose(pointsOf(scipy.paper));
    for (const [key, value] of Object.entries({ midpoint: 0.3287, slope: 9.755, r2: 0.9964, ec50: 0.3364 }))
      expectWithin(fit[key], value);
  });

  test('tells EC50 from the midpoint on a curve with no lower plateau', () => {
    const fit = fitDose(pointsOf(scipy.noLowerPlateau));
    expectWithin(fit.ec50, 0.05024);
    for (const key of ['midpoint', 'slope', 'floor', 'ceiling', 'r2'])
      expectWithin(fit[key], scipy.noLowerPlateau[key]);
  });

  test("is never worse than SciPy's best of many starts, and finds the same EC50", () => {
    for (const curve of scipy.seeded) {
      const fit = fitDose(pointsOf(curve));
      expect(fit.r2).toBeGreaterThan(curve.r2 - 1e-9);
      if (curve.ec50 === null) expect(fit.ec50).toBeNull();
      else if (!isStep(curve) && !/falls by more than its noise/.test(fit.reason)) expectWithin(fit.ec50, curve.ec50);
    }
  });

  test('follows a change of unit or origin, and ignores the order of rows', () => {
    const { ec50, slope } = scipy.paper;
    const law = (exponent, origin) => {
      const unit = 10 ** exponent;
      const moved = pointsOf(scipy.paper).map((point) => ({ ...point, dose: (point.dose + origin) * unit }));
      const fit = fitDose(createRng(origin).shuffled(moved));
      expectWithin(fit.ec50 / unit - origin, ec50);
      expectWithin(fit.slope * unit, slope);
    };
    fc.assert(fc.property(fc.integer({ min: -12, max: 12 }), fc.integer({ min: -50, max: 50 }), law), { seed: 1 });
  });

  test.each([
    [[0, 0, 0, 0, 0], /stays at 0%/],
    [[24, 24, 24, 24, 24], /stays at 100%/],
    [[0, 0, 24, 24, 24, 2, 24], /does not fit/],
    [[0, 1, 3, 5, 6], /rises by 0\.2/],
    [[14, 13, 10, 8, 8], /falls/],
    [[0, 12, 24], /at least 4/],
    [[12], /at least 4/],
  ])('invents no EC50 for %j', (successes, reason) => {
    const fit = fitDose(evenly(successes));
    expect(fit).toMatchObject({ ec50: null, reason: expect.stringMatching(reason) });
    expect([fit.midpoint, fit.slope, fit.floor, fit.ceiling, fit.r2].every(Number.isFinite)).toBe(true);
    expect(ec50Interval(evenly(successes), createRng(0))).toBeNull();
  });
});

describe('at the seven quick doses', () => {
  const doses = [0, 0.02, 0.06, 0.1, 0.2, 0.4, 1];
  const outcomesOf = (counts) => range(12).map((prompt) => counts.map((count) => prompt < count));

  test('a step between two doses is only known to lie between them', () => {
    const successes = [0, 0, 0, 0, 0, 0, 12];
    const points = pointsOf({ doses, successes, n: 12 });
    expect(fitDose(points)).toMatchObject({ ec50: 0.7, between: [0.4, 1] });
    expect(ec50Interval(points, createRng(0), 50)).toEqual([0.4, 1]);
    expect(bootstrapDose(doses, outcomesOf(successes), createRng(0), 50).ec50).toEqual([0.4, 1]);
  });

  test('a curve that falls before it rises has no EC50', () => {
    const fit = fitDose(pointsOf({ doses, successes: [6, 2, 0, 0, 0, 8, 12], n: 12 }));
    expect(fit).toMatchObject({ ec50: null, reason: expect.stringMatching(/falls by more than its noise/) });
  });

  test('the band stays between 0 and 1', () => {
    const { band } = bootstrapDose(doses, outcomesOf([0, 0, 1, 2, 4, 8, 12]), createRng(0), 50);
    expect(band.filter(({ low, high }) => low < 0 || high > 1)).toEqual([]);
    expect(band.at(-1).high).toBeGreaterThan(0.99);
  });
});

describe("EC50's interval", () => {
  test('narrows as the square root of n', () => {
    const width = (times) => {
      const points = pointsOf(scipy.paper).map((p) => ({ ...p, successes: p.successes * times, n: p.n * times }));
      const [low, high] = ec50Interval(points, createRng(0), 400);
      expect(low < scipy.paper.ec50 && scipy.paper.ec50 < high).toBe(true);
      return high - low;
    };
    expectWithin(width(4) / width(400), 10, 0.2);
  });

  test('reaches nearly to a dose on a step that is sharper than the fit can be', () => {
    const doses = [0, 0.02, 0.04, 0.06, 0.08, 0.1, 0.2, 1];
    const truth = { midpoint: 0.0415, slope: 1000, floor: 0, ceiling: 1 };
    const outcomes = range(48).map((prompt) => doses.map((dose) => logistic(truth, dose) > (prompt + 0.5) / 48));
    const [low, high] = bootstrapDose(doses, outcomes, createRng(0), 200).ec50;
    expect(low < truth.midpoint && truth.midpoint < high && high < 0.06).toBe(true);
  });

  test('covers a planted EC50, and the band covers the planted curve', () => {
    const truth = { midpoint: 0.5, slope: 12, floor: 0, ceiling: 1 };
    const { doses } = scipy.paper;
    const runs = range(20).map((seed) => {
      const rng = createRng(seed);
      const outcomes = range(48)
        .map(rng.uniform)
        .map((threshold) => doses.map((dose) => logistic(truth, dose) > threshold));
      return bootstrapDose(doses, outcomes, rng, 100);
    });
    const covers = ({ dose, low, high }) => low <= logistic(truth, dose) && logistic(truth, dose) <= high;
    expect(runs.filter(({ ec50 }) => ec50[0] < 0.5 && 0.5 < ec50[1]).length).toBeGreaterThanOrEqual(17);
    expect(runs.filter(({ band }) => covers(band[42])).length).toBeGreaterThanOrEqual(17);
  });
});
