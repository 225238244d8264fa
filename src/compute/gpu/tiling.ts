/** How a matrix product is cut into workgroups, by its shape. */
import type { Device } from './device.ts';
import type { DeviceMatrix } from './matrix.ts';

/** The constants of shaders/matmul/thin.wgsl and tile.wgsl. */
export type ThinShape = { ROWS: number; TEAMS: number; TEAM_LANES: number };
export type TileShape = { ROW_LANES: number; COLUMN_LANES: number; ROWS: number; QUADS: number; DEPTH: number };

/** `splits` cuts the inner dimension, to give a large GPU enough workgroups. */
export type Tiling = ({ kind: 'thin'; shape: ThinShape } | { kind: 'tile'; shape: TileShape }) & { splits: number };

const SMALL: TileShape = { ROW_LANES: 8, COLUMN_LANES: 16, ROWS: 4, QUADS: 1, DEPTH: 32 };
const LARGE: TileShape = { ROW_LANES: 8, COLUMN_LANES: 16, ROWS: 8, QUADS: 2, DEPTH: 16 };

const WORKGROUPS_WANTED = 400;
const SHORTEST_SPLIT = 128;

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
  if (rows <= 8) return { kind: 'thin', shape: { ROWS: rows === 1 ? 1 : 4, TEAMS: 2, TEAM_LANES: 64 }, splits: 1 };
  const whole: Tiling = { kind: 'tile', shape: rows <= 96 ? SMALL : LARGE, splits: 1 };
  const size = tileSize(whole);
  const workgroups = Math.ceil(rows / size.rows) * Math.ceil(weights.rows / size.columns);
  const splits = Math.min(maxSplits, WORKGROUPS_WANTED / workgroups, weights.columns / SHORTEST_SPLIT);
  return { ...whole, splits: Math.max(1, Math.floor(splits)) };
}
