/**
 * Bounded least squares for the four-parameter logistic, on doses scaled to [0, 1].
 *
 * The curve is linear in its floor and ceiling, so those are solved exactly for any midpoint and slope. A grid over the
 * other two finds the basins, and Levenberg-Marquardt descends each. General-purpose solvers stop early when a bound is
 * active, which here is the usual case.
 */
import { quantileSorted, range, sort } from 'd3';
import { sigmoid, solvePositive } from './linear.ts';
import { dot } from './vectors.ts';

export interface Logistic {
  midpoint: number;
  slope: number;
  floor: number;
  ceiling: number;
}

interface Candidate extends Logistic {
  /** The sum of squared residuals, less the constant y·y. */
  error: number;
}

export const STEEPEST = 200;
const BOUNDS = { midpoint: [0, 1], slope: [0, STEEPEST], floor: [-0.2, 0.6], ceiling: [0.3, 1.2] } as const;
const PARAMETERS = ['midpoint', 'slope', 'floor', 'ceiling'] as const;
const GRID_SLOPES = [1, 2.5, 5, 9, 15, 25, 42, 70, 120, 200];
const BASINS = 3;
/** A step's many equal hollows can crowd out a gentle curve's, and the steepest curve's can lie between grid points. */
const ALWAYS_TRIED = [9, 200];

function clamp(value: number, bounds: readonly [number, number]): number {
  return Math.min(bounds[1], Math.max(bounds[0], value));
}

/** A curve before its plateaus are chosen: at each dose, the weight c of the ceiling and f = 1 - c of the floor. */
interface Shape {
  midpoint: number;
  slope: number;
  c: number[];
  f: number[];
  /** Dot products of those two. */
  cc: number;
  fc: number;
  ff: number;
}

function shapeOf(x: readonly number[], midpoint: number, slope: number): Shape {
  const c = x.map((dose) => sigmoid(slope * (dose - midpoint)));
  const f = c.map((weight) => 1 - weight);
  return { midpoint, slope, c, f, cc: dot(c, c), fc: dot(f, c), ff: dot(f, f) };
}

/** The best floor and ceiling within their bounds: the free optimum if it is inside, else the best point on an edge. */
function withPlateaus({ midpoint, slope, c, f, cc, fc, ff }: Shape, y: readonly number[]): Candidate {
  let [cy, fy] = [0, 0];
  for (let i = 0; i < y.length; i++) {
    cy += c[i] * y[i];
    fy += f[i] * y[i];
  }
  const best = { midpoint, slope, floor: 0, ceiling: 1, error: Number.POSITIVE_INFINITY };
  const determinant = ff * cc - fc * fc;
  // The free optimum, then the floor at each of its bounds, then the ceiling at each of its.
  for (let edge = -1; edge < 4; edge++) {
    const held = edge < 2 ? BOUNDS.floor[edge & 1] : BOUNDS.ceiling[edge & 1];
    const freeFloor = edge < 0 ? (fy * cc - cy * fc) / determinant : edge < 2 ? held : (fy - held * fc) / ff;
    const freeCeiling = edge < 0 ? (cy * ff - fy * fc) / determinant : edge < 2 ? (cy - held * fc) / cc : held;
    const floor = clamp(freeFloor, BOUNDS.floor);
    const ceiling = clamp(freeCeiling, BOUNDS.ceiling);
    const error = floor * (floor * ff - 2 * fy) + ceiling * (ceiling * cc - 2 * cy) + 2 * floor * ceiling * fc;
    if (!(error < best.error)) continue;
    best.floor = floor;
    best.ceiling = ceiling;
    best.error = error;
    if (edge < 0 && floor === freeFloor && ceiling === freeCeiling) break;
  }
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

function descend(x: readonly number[], y: readonly number[], start: Candidate, tolerance: number): Candidate {
  let at = start;
  let damping = 1e-3;
  for (let iteration = 0; iteration < 300 && damping < 1e8; iteration++) {
    const [curvature, downhill] = normalEquations(x, y, at);
    const [step] = solvePositive(
      curvature,
      downhill.map((_, p) => damping * curvature[p * 5]),
      [downhill],
    );
    const midpoint = clamp(at.midpoint + step[0], BOUNDS.midpoint);
    const next = withPlateaus(shapeOf(x, midpoint, clamp(at.slope + step[1], BOUNDS.slope)), y);
    const gain = at.error - next.error;
    if (gain > 0) at = next;
    if (Math.abs(gain) < tolerance) break;
    // A step that gains far less than it promised has overshot, and the next would zigzag back.
    damping = gain > dot(step, downhill) / 4 ? Math.max(damping / 4, 1e-10) : damping * 8;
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

/** The cells of a [slope][midpoint] grid that have no lower neighbour. */
function hollows(grid: Candidate[][]): Candidate[] {
  const errorAt = (s: number, m: number): number => grid[s]?.[m]?.error ?? Number.POSITIVE_INFINITY;
  return grid.flatMap((row, s) =>
    row.filter(
      ({ error }, m) =>
        error <= errorAt(s, Math.max(m - 1, 0)) &&
        error <= errorAt(s, m + 1) &&
        error <= errorAt(Math.max(s - 1, 0), m) &&
        error <= errorAt(s + 1, m),
    ),
  );
}

function closest(candidates: Candidate[]): Candidate {
  return candidates.reduce((lowest, candidate) => (candidate.error < lowest.error ? candidate : lowest));
}

/** Prepares to fit many curves at these doses, which run from 0 to 1. Given a curve `near` the answer, it skips the grid. */
export function logisticFitter(
  x: readonly number[],
  tolerance = 1e-14,
): (y: readonly number[], near?: Logistic) => Logistic {
  const midpoints = gridMidpoints(x);
  const shapes = GRID_SLOPES.map((slope) => midpoints.map((midpoint) => shapeOf(x, midpoint, slope)));
  return (y, near) => {
    if (near)
      return descend(x, y, withPlateaus(shapeOf(x, near.midpoint, clamp(near.slope, BOUNDS.slope)), y), tolerance);
    const grid = shapes.map((row) => row.map((shape) => withPlateaus(shape, y)));
    const deepest = sort(hollows(grid), (cell) => cell.error).slice(0, BASINS);
    const starts = new Set([...deepest, ...ALWAYS_TRIED.map((slope) => closest(grid[GRID_SLOPES.indexOf(slope)]))]);
    return closest([...starts].map((start) => descend(x, y, start, tolerance)));
  };
}
