/** How a matrix product is cut into workgroups, by its shape. */
import type { Device } from './device.ts';
import type { DeviceMatrix } from './matrix.ts';

/** The constants of shaders/matmul/thin.wgsl and tile.wgsl. */
export type ThinShape = { ROWS: number; TEAMS: number; TEAM_LANES: number };
export type TileShape = { ROW_LANES: number; COLUMN_LANES: number; ROWS: number; QUADS: number; DEPTH: number };

/** `splits` cuts the inner dimension, to give a large GPU enough workgroups. */
export type Tiling = ({ kind: 'thin'; shape: ThinShape } | { kind: 'tile'; shape: TileShape }) & { splits: number };

const SMALL: TileShape = { ROW_LANES: 8, COLUMN_LANES: 16, ROWS: 4, QUADS: 1, DEPTH: 32 };
const LARGE: TileShape = { ROW_LANES: 16, COLUMN_LANES: 8, ROWS: 4, QUADS: 4, DEPTH: 16 };

/** About what a large GPU runs at once. A few more than a multiple of this would leave it nearly idle for a round. */
const WORKGROUPS_AT_ONCE = 392;
const SHORTEST_SPLIT = 64;

/** The outputs of one workgroup. */
export function tileSize({ kind, shape }: Tiling): { rows: number; columns: number } {
  return kind === 'thin'
    ? { rows: shape.ROWS, columns: 4 * shape.TEAMS }
    : { rows: shape.ROWS * shape.ROW_LANES, columns: 4 * shape.QUADS * shape.COLUMN_LANES };
}

export function chooseTiling(
  device: Device,
  { rows, weights }: { rows: number; weights: DeviceMatrix },
  maxSplits: number,
): Tiling {
  // A software adapter has no fast shared memory, and pays dearly for a barrier.
  if (device.software) return { kind: 'thin', shape: { ROWS: rows <= 2 ? 1 : 8, TEAMS: 16, TEAM_LANES: 1 }, splits: 1 };
  if (rows <= 16) {
    const TEAM_LANES = weights.columns > weights.rows ? 64 : 32;
    return { kind: 'thin', shape: { ROWS: rows === 1 ? 1 : 4, TEAMS: 128 / TEAM_LANES, TEAM_LANES }, splits: 1 };
  }
  const whole: Tiling = { kind: 'tile', shape: rows <= 32 ? SMALL : LARGE, splits: 1 };
  const size = tileSize(whole);
  const workgroups = Math.ceil(rows / size.rows) * Math.ceil(weights.rows / size.columns);
  const rounds = workgroups > WORKGROUPS_AT_ONCE / 3 && weights.columns > 1024 ? 2 : 1;
  const splits = Math.min(maxSplits, (rounds * WORKGROUPS_AT_ONCE) / workgroups, weights.columns / SHORTEST_SPLIT);
  return { ...whole, splits: Math.max(1, Math.floor(splits)) };
}
