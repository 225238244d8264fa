/**
 * Bounded least squares for the four-parameter logistic, on doses scaled to [0, 1].
 *
 * The curve is linear in its floor and ceiling, so those are solved exactly for any midpoint and slope. A grid over the
 * other two finds the basins, and Levenberg-Marquardt descends each. General-purpose solvers stop early when a bound is
 * active, which here is the usual case.
 */
import { least, quantileSorted, range, sort } from 'd3';
import { factorInPlace, sigmoid, solveFactored } from './linear.ts';

export interface Logistic {
  midpoint: number;
  slope: number;
  floor: number;
  ceiling: number;
}

interface Candidate extends Logistic {
  /** The sum of squared residuals. */
  error: number;
}

const BOUNDS = { midpoint: [0, 1], slope: [0, 200], floor: [-0.2, 0.6], ceiling: [0.3, 1.2] } as const;
const PARAMETERS = ['midpoint', 'slope', 'floor', 'ceiling'] as const;
const GRID_SLOPES = [1, 2.5, 5, 9, 15, 25, 42, 70, 120, 200];
const BASINS = 4;

function clamp(value: number, name: keyof Logistic): number {
  return Math.min(BOUNDS[name][1], Math.max(BOUNDS[name][0], value));
}

/** The best floor and ceiling within their bounds: the free optimum if it is inside, else the best point on an edge. */
function withPlateaus(x: readonly number[], y: readonly number[], midpoint: number, slope: number): Candidate {
  // Sums of products of y, the ceiling's weight c, and the floor's weight f = 1 - c.
  let ff = 0;
  let fc = 0;
  let cc = 0;
  let fy = 0;
  let cy = 0;
  let yy = 0;
  for (let i = 0; i < x.length; i++) {
    const c = sigmoid(slope * (x[i] - midpoint));
    const f = 1 - c;
    ff += f * f;
    fc += f * c;
    cc += c * c;
    fy += f * y[i];
    cy += c * y[i];
    yy += y[i] * y[i];
  }
  const best = { midpoint, slope, floor: 0, ceiling: 1, error: Number.POSITIVE_INFINITY };
  const consider = (freeFloor: number, freeCeiling: number): void => {
    const floor = clamp(freeFloor, 'floor');
    const ceiling = clamp(freeCeiling, 'ceiling');
    const error = yy + floor * (floor * ff - 2 * fy) + ceiling * (ceiling * cc - 2 * cy) + 2 * floor * ceiling * fc;
    if (!(error < best.error)) return;
    best.floor = floor;
    best.ceiling = ceiling;
    best.error = error;
  };
  const determinant = ff * cc - fc * fc;
  consider((fy * cc - cy * fc) / determinant, (cy * ff - fy * fc) / determinant);
  for (const floor of BOUNDS.floor) consider(floor, (cy - floor * fc) / cc);
  for (const ceiling of BOUNDS.ceiling) consider((fy - ceiling * fc) / ff, ceiling);
  return best;
}

/** JᵀJ and the downhill direction Jᵀr. A parameter that presses on its bound is frozen. */
function normalEquations(x: readonly number[], y: readonly number[], at: Logistic): [Float64Array, number[]] {
  const curvature = new Float64Array(16);
  const downhill = [0, 0, 0, 0];
  for (let i = 0; i < x.length; i++) {
    const share = sigmoid(at.slope * (x[i] - at.midpoint));
    const steepness = (at.ceiling - at.floor) * share * (1 - share);
    const derivatives = [-at.slope * steepness, (x[i] - at.midpoint) * steepness, 1 - share, share];
    const residual = y[i] - at.floor - (at.ceiling - at.floor) * share;
    for (let p = 0; p < 4; p++) {
      downhill[p] += derivatives[p] * residual;
      for (let q = 0; q <= p; q++) curvature[p * 4 + q] += derivatives[p] * derivatives[q];
    }
  }
  for (const [p, name] of PARAMETERS.entries()) {
    const [low, high] = BOUNDS[name];
    const pressed = downhill[p] < 0 ? at[name] === low : at[name] === high;
    if (!pressed && curvature[p * 5] > 0) continue;
    for (let q = 0; q < 4; q++) curvature[p * 4 + q] = curvature[q * 4 + p] = Number(p === q);
    downhill[p] = 0;
  }
  return [curvature, downhill];
}

function descend(x: readonly number[], y: readonly number[], start: Candidate): Candidate {
  let at = start;
  let damping = 1e-3;
  for (let iteration = 0; iteration < 300 && damping < 1e8; iteration++) {
    const [curvature, downhill] = normalEquations(x, y, at);
    for (let p = 0; p < 4; p++) curvature[p * 5] *= 1 + damping;
    const step = solveFactored(factorInPlace(curvature, 4), downhill);
    const next = withPlateaus(x, y, clamp(at.midpoint + step[0], 'midpoint'), clamp(at.slope + step[1], 'slope'));
    const gain = at.error - next.error;
    if (gain > 0) at = next;
    if (Math.abs(gain) < 1e-14) break;
    damping = gain > 0 ? Math.max(damping / 4, 1e-10) : damping * 8;
  }
  return at;
}

/** Midpoints to try: on and between the doses, where a steep curve can turn, and evenly across the range. */
function gridMidpoints(x: readonly number[]): number[] {
  const doses = sort(new Set(x));
  const steps = Math.min(3 * (doses.length - 1), 60);
  const nearDoses = range(steps + 1).map((i) => quantileSorted(doses, i / steps) ?? 0);
  return sort(new Set([...nearDoses, ...range(11).map((i) => i / 10)]));
}

/** Prepares to fit many curves at these doses, which run from 0 to 1. */
export function logisticFitter(x: readonly number[]): (y: readonly number[]) => Logistic {
  const midpoints = gridMidpoints(x);
  return (y) => {
    const grid = GRID_SLOPES.map((slope) => midpoints.map((midpoint) => withPlateaus(x, y, midpoint, slope)));
    const ridge = grid.map((row) => least(row, (cell) => cell.error) as Candidate);
    const hollows = grid.flatMap((row, s) =>
      row.filter((cell, m) =>
        [row[m - 1], row[m + 1], grid[s - 1]?.[m], grid[s + 1]?.[m]].every((near) => !(near?.error < cell.error)),
      ),
    );
    // A narrow basin at the steepest slope can lie between the grid's midpoints, so that slope always gets a start.
    const starts = new Set([...sort(hollows, (cell) => cell.error).slice(0, BASINS), ...ridge.slice(-1)]);
    const ends = [...starts].map((start) => descend(x, y, start));
    return least(ends, (end) => end.error) as Candidate;
  };
}
