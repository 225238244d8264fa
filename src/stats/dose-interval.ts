/** How uncertain one curve's EC50 is, with its direction held fixed. */
import { interpolateNumber, minIndex, randomBinomial, range, scaleLinear, sum } from 'd3';
import { pause } from '../base/waiting.ts';
import {
  crossingOf,
  curveFitter,
  type DoseFit,
  type DosePoint,
  fitDose,
  halfwayDose,
  logistic,
  poolByDose,
  riseOf,
} from './dose.ts';
import { type Interval, percentileInterval, resample } from './intervals.ts';
import { type Logistic, STEEPEST } from './logistic-fit.ts';
import type { Rng } from './random.ts';

export interface DoseBand {
  dose: number;
  low: number;
  high: number;
}

interface Refit {
  rates: number[];
  fit: Logistic;
}

/** A refit stops when its squared error gains less than this. */
const TOLERANCE = 1e-7;
const RESAMPLES = 1000;
const TURNS = 10;
const BAND_STEPS = 60;
/** With more doses than this a resample has one clear optimum, so its fit may start from the data's. */
const MANY_DOSES = 41;

/**
 * The two ends of the EC50s that one curve leaves open. With no dose on its rise, that is anywhere between two doses. With one, the slope
 * is still unknown: from a sharp step at that dose to a straight line across the gap.
 *
 * A curve that rises too little still counts, or the interval would narrow just where it should widen. One that does not
 * rise at all counts as the highest dose.
 */
function leftOpen({ fit, rates }: Refit, doses: readonly number[]): Interval {
  const highest = doses[doses.length - 1];
  if (!(riseOf(fit, doses) > 1e-6)) return [highest, highest];
  const crossing = crossingOf(fit, doses, rates);
  if (crossing.onRise === 0) return crossing.doses;
  const half = halfwayDose(fit, doses);
  if (crossing.onRise > 1) return [half, half];
  const halfway = logistic(fit, half);
  const straight = scaleLinear(crossing.rates, crossing.doses).clamp(true)(halfway);
  // The fit cannot be steeper than its bound, and the truth can.
  const isSteepest = fit.slope * (highest - doses[0]) > 0.998 * STEEPEST;
  const nearer = crossing.doses[minIndex(crossing.rates, (rate) => Math.abs(rate - halfway))];
  return [isSteepest ? nearer : half, straight];
}

/** Gives a function that draws a set of rates and fits it. Small samples repeat themselves, and a repeat is fitted once. */
function refitter(doses: readonly number[], draw: () => number[], near: Logistic): () => Refit {
  const fitRates = curveFitter(doses, TOLERANCE);
  const known = new Map<string, Refit>();
  return () => {
    const rates = draw();
    if (doses.length > MANY_DOSES) return { rates, fit: fitRates(rates, near) };
    const refit = known.get(rates.join()) ?? { rates, fit: fitRates(rates) };
    known.set(rates.join(), refit);
    return refit;
  };
}

function intervalOver(
  resampled: readonly Refit[],
  { ec50, between }: DoseFit,
  doses: readonly number[],
): Interval | null {
  if (ec50 === null) return null;
  // Each resample stands for one of the EC50s that it leaves open. They are in random order, so even steps spread them evenly.
  const ec50s = resampled.map((refit, i) => interpolateNumber(...leftOpen(refit, doses))((i + 0.5) / resampled.length));
  const [[low, high], [lowest, highest]] = [between ?? [ec50, ec50], percentileInterval(ec50s)];
  return [Math.min(low, lowest), Math.max(high, highest)];
}

/** EC50's interval when only counts are known: each dose's count is redrawn from its binomial. Null without an EC50. */
export function ec50Interval(points: readonly DosePoint[], rng: Rng, resamples = RESAMPLES): Interval | null {
  const fit = fitDose(points);
  if (fit.ec50 === null) return null;
  const pooled = poolByDose(points);
  const doses = pooled.map(({ dose }) => dose);
  const binomial = randomBinomial.source(rng.uniform);
  const draws = pooled.map(({ successes, n }) => binomial(n, successes / n));
  const redraw = (): number[] => draws.map((draw, i) => draw() / pooled[i].n);
  return intervalOver(range(resamples).map(refitter(doses, redraw, fit)), fit, doses);
}

/** `[prompt][dose]`, in order of dose. */
type Outcomes = readonly (readonly boolean[])[];

export interface DoseSpread {
  ec50: Interval | null;
  /** Its doses are evenly spaced on a square-root axis. */
  band: DoseBand[];
}

function byPrompts(doses: readonly number[], outcomes: Outcomes, rng: Rng): { fit: DoseFit; refit(): Refit } {
  const n = outcomes.length;
  const countsOf = (prompts: Outcomes): number[] => doses.map((_, d) => sum(prompts, (own) => Number(own[d])));
  const fit = fitDose(countsOf(outcomes).map((successes, d) => ({ dose: doses[d], successes, n })));
  return { fit, refit: refitter(doses, () => countsOf(resample(outcomes, rng)).map((count) => count / n), fit) };
}

function spreadOver(resampled: readonly Refit[], fit: DoseFit, doses: readonly number[]): DoseSpread {
  const [lowest, highest] = [Math.min(...doses), Math.max(...doses)];
  const band = range(BAND_STEPS + 1).map((step) => {
    const dose = lowest + (highest - lowest) * (step / BAND_STEPS) ** 2;
    // The fit's plateaus may lie outside 0 to 1, and a rate may not.
    const [low, high] = percentileInterval(
      resampled.map((refit) => Math.min(1, Math.max(0, logistic(refit.fit, dose)))),
    );
    return { dose, low, high };
  });
  return { ec50: intervalOver(resampled, fit, doses), band };
}

/** EC50's interval and the curve's band, from resampling whole prompts. */
export function bootstrapDose(
  doses: readonly number[],
  outcomes: Outcomes,
  rng: Rng,
  resamples = RESAMPLES,
): DoseSpread {
  const { fit, refit } = byPrompts(doses, outcomes, rng);
  return spreadOver(range(resamples).map(refit), fit, doses);
}

/** The same, with pauses in which another cell can keep the GPU fed. */
export async function bootstrapDoseInTurns(
  doses: readonly number[],
  outcomes: Outcomes,
  rng: Rng,
): Promise<DoseSpread> {
  const { fit, refit } = byPrompts(doses, outcomes, rng);
  const resampled: Refit[] = [];
  while (resampled.length < RESAMPLES) {
    await pause(0);
    resampled.push(...range(RESAMPLES / TURNS).map(refit));
  }
  return spreadOver(resampled, fit, doses);
}
