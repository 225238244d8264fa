/** Dose-response curves: the fit, its EC50, and their uncertainty. */
import { extent, mean, randomBinomial, range, sum } from 'd3';
import { type Interval, percentileInterval, resample } from './intervals.ts';
import { sigmoid } from './linear.ts';
import { type Logistic, logisticFitter } from './logistic-fit.ts';
import type { Rng } from './random.ts';

export interface DosePoint {
  dose: number;
  successes: number;
  n: number;
}

export interface DoseFit extends Logistic {
  /** 0 for a flat curve, which has no variance to explain. */
  r2: number;
  /** The dose at which the curve is halfway between its values at the lowest and highest doses. */
  ec50: number | null;
  /** Why `ec50` is null. */
  reason?: string;
}

export interface DoseBand {
  dose: number;
  low: number;
  high: number;
}

/** A smaller rise has no EC50. */
export const MIN_RISE = 0.3;
/** One for each of the curve's parameters. */
export const MIN_DOSES = 4;
const RESAMPLES = 1000;
const BAND_STEPS = 60;

export function logistic(fit: Logistic, dose: number): number {
  return fit.floor + (fit.ceiling - fit.floor) * sigmoid(fit.slope * (dose - fit.midpoint));
}

function halfwayDose({ midpoint, slope }: Logistic, [lowest, highest]: Interval): number {
  const share = (sigmoid(slope * (lowest - midpoint)) + sigmoid(slope * (highest - midpoint))) / 2;
  return midpoint + Math.log(share / (1 - share)) / slope;
}

function whyNoEc50(doses: readonly number[], rise: number): string | undefined {
  if (new Set(doses).size < MIN_DOSES) return `EC50 needs at least ${MIN_DOSES} different doses.`;
  if (rise >= MIN_RISE - 1e-9) return undefined;
  const change =
    rise < -0.005 ? 'falls as the dose grows' : `rises by ${(Math.floor(Math.max(rise, 0) * 100) / 100).toFixed(2)}`;
  return `EC50 not reached: the rate ${change}, and it must rise by at least ${MIN_RISE}.`;
}

/** Prepares to fit many sets of rates at these doses. The bounds on midpoint and slope scale with the doses' range. */
function doseFitter(doses: readonly number[]): (rates: readonly number[]) => DoseFit {
  const [lowest, highest] = extent(doses) as Interval;
  const span = highest - lowest || 1;
  const fitScaled = logisticFitter(doses.map((dose) => (dose - lowest) / span));
  return (rates) => {
    const { midpoint, slope, floor, ceiling } = fitScaled(rates);
    const curve = { midpoint: lowest + midpoint * span, slope: slope / span, floor, ceiling };
    const average = mean(rates) ?? 0;
    const total = sum(rates, (rate) => (rate - average) ** 2);
    const unexplained = sum(rates, (rate, i) => (rate - logistic(curve, doses[i])) ** 2);
    const r2 = total > 1e-20 ? 1 - unexplained / total : 0;
    const reason = whyNoEc50(doses, logistic(curve, highest) - logistic(curve, lowest));
    return reason
      ? { ...curve, r2, ec50: null, reason }
      : { ...curve, r2, ec50: halfwayDose(curve, [lowest, highest]) };
  };
}

/** The least-squares four-parameter logistic through the points' rates, in linear dose. */
export function fitDose(points: readonly DosePoint[]): DoseFit {
  return doseFitter(points.map((point) => point.dose))(points.map((point) => point.successes / point.n));
}

/**
 * A resample that rises by less than MIN_RISE still has a halfway dose, and it counts: leaving out the weakest curves
 * would narrow the interval just where it should widen. One that does not rise at all counts as the highest dose.
 */
function halfwayInterval(fits: readonly Logistic[], doses: readonly number[]): Interval {
  const ends = extent(doses) as Interval;
  const rises = (fit: Logistic): boolean => logistic(fit, ends[1]) - logistic(fit, ends[0]) > 1e-6;
  return percentileInterval(fits.map((fit) => (rises(fit) ? halfwayDose(fit, ends) : ends[1])));
}

/** EC50's interval when only counts are known: each dose's count is redrawn from its binomial. Null without an EC50. */
export function ec50Interval(points: readonly DosePoint[], rng: Rng, resamples = RESAMPLES): Interval | null {
  if (fitDose(points).ec50 === null) return null;
  const doses = points.map((point) => point.dose);
  const fitRates = doseFitter(doses);
  const binomial = randomBinomial.source(rng.uniform);
  const draws = points.map(({ successes, n }) => binomial(n, successes / n));
  const fits = range(resamples).map(() => fitRates(draws.map((draw, i) => draw() / points[i].n)));
  return halfwayInterval(fits, doses);
}

/**
 * EC50's interval and the curve's band, from resampling whole prompts. `outcomes` is [prompt][dose]. The band's doses
 * are evenly spaced on a square-root axis.
 */
export function bootstrapDose(
  doses: readonly number[],
  outcomes: readonly (readonly boolean[])[],
  rng: Rng,
  resamples = RESAMPLES,
): { ec50: Interval | null; band: DoseBand[] } {
  const fitRates = doseFitter(doses);
  const fitPrompts = (prompts: typeof outcomes): DoseFit =>
    fitRates(doses.map((_, d) => sum(prompts, (prompt) => Number(prompt[d])) / prompts.length));
  const fits = range(resamples).map(() => fitPrompts(resample(outcomes, rng)));
  const [lowest, highest] = extent(doses) as Interval;
  const band = range(BAND_STEPS + 1).map((step) => {
    const dose = lowest + (highest - lowest) * (step / BAND_STEPS) ** 2;
    const [low, high] = percentileInterval(fits.map((curve) => logistic(curve, dose)));
    return { dose, low, high };
  });
  return { ec50: fitPrompts(outcomes).ec50 === null ? null : halfwayInterval(fits, doses), band };
}
