/** How a matrix product is cut into workgroups, by its shape. */
import type { Arithmetic } from '../processor.ts';
import type { MatrixShape } from './arithmetic.ts';
import type { DeviceMatrix } from './matrix.ts';

/** The constants of shaders/matmul/thin.wgsl, and of the tiled kernels. */
export type ThinShape = { ROWS: number; TEAMS: number; TEAM_LANES: number; AHEAD: number };
export type TileShape = Record<'ROW_LANES' | 'COLUMN_LANES' | 'ROWS' | 'QUADS' | 'DEPTH', number>;

/** `splits` cuts the inner dimension, to give a large GPU enough workgroups. */
export type Tiling = ({ kind: 'thin'; shape: ThinShape } | { kind: 'tile'; shape: TileShape }) & { splits: number };

/** What one adapter does best. */
export interface Tuning {
  /** For up to 32 rows, up to 512, and more. */
  tiles: [few: TileShape, some: TileShape, many: TileShape];
  /** About how many workgroups it runs at once. A few more than a multiple of this would leave it nearly idle for a round. */
  atOnce: number;
}

function tiles(...shapes: number[][]): TileShape[] {
  return shapes.map(([ROW_LANES, COLUMN_LANES, ROWS, QUADS, DEPTH]) => ({
    ROW_LANES,
    COLUMN_LANES,
    ROWS,
    QUADS,
    DEPTH,
  }));
}

/** Until they are timed, the first serves a few rows and the second all others. */
const TILES: Record<Arithmetic, TileShape[]> = {
  f32: tiles([8, 16, 4, 1, 32], [16, 8, 4, 4, 16], [16, 8, 4, 2, 16], [16, 16, 4, 1, 32]),
  f16: tiles([8, 16, 4, 1, 32], [16, 8, 4, 2, 32], [16, 16, 4, 1, 32], [16, 16, 8, 1, 32]),
  matrices: tiles([32, 4, 1, 4, 64], [32, 4, 4, 8, 32], [32, 4, 2, 4, 64], [32, 8, 5, 4, 64]),
};

/** The first suits a large GPU. */
export const AT_ONCE = [392, 264, 132, 48];
const SHORTEST_SPLIT = 64;
const MOST_THIN_ROWS = 16;

/** The outputs of one workgroup. */
export function tileSize({ kind, shape }: Tiling): { rows: number; columns: number } {
  return kind === 'thin'
    ? { rows: shape.ROWS, columns: 4 * shape.TEAMS }
    : { rows: shape.ROWS * shape.ROW_LANES, columns: 4 * shape.QUADS * shape.COLUMN_LANES };
}

/** A tiled kernel's workgroup memory, in units of 16 bytes. Matrices' results pass through it too. */
export function stagedOctets(shape: TileShape, arithmetic: Arithmetic): number {
  const { rows, columns } = tileSize({ kind: 'tile', shape, splits: 1 });
  if (arithmetic === 'f32') return ((rows + columns) * shape.DEPTH) / 4 + 16;
  const strip = arithmetic === 'matrices' ? shape.ROW_LANES * (columns / 4 + 1) : 0;
  return Math.max((rows + columns) * (shape.DEPTH / 8 + 1), strip);
}

/** The tiles that fit this much workgroup memory, and that the adapter's subgroups divide. */
export function tilesFor(arithmetic: Arithmetic, workgroupBytes: number, matrices?: MatrixShape): TileShape[] {
  return TILES[arithmetic].filter((shape) => {
    const lanes = shape.ROW_LANES * shape.COLUMN_LANES;
    // The head's ending keeps a candidate a lane.
    if (16 * stagedOctets(shape, arithmetic) + 8 * lanes > workgroupBytes) return false;
    if (!matrices) return true;
    const teamsAcross = lanes / matrices.SUBGROUP / (shape.ROW_LANES / matrices.M);
    return [teamsAcross, (4 * shape.QUADS * shape.COLUMN_LANES) / teamsAcross / matrices.N].every(Number.isInteger);
  });
}

export function untuned(...limits: Parameters<typeof tilesFor>): Tuning {
  const [few, others = few] = tilesFor(...limits);
  return { tiles: [few, others, others], atOnce: AT_ONCE[0] };
}

/** Whether a product of so many rows takes its input in f16. */
export function narrows({ arithmetic }: { arithmetic: Arithmetic }, rows: number): boolean {
  return arithmetic !== 'f32' && rows > MOST_THIN_ROWS;
}

export function chooseTiling(
  { software, arithmetic, tuning }: { software: boolean; arithmetic: Arithmetic; tuning: Tuning },
  { rows, weights }: { rows: number; weights: DeviceMatrix },
  maxSplits: number,
): Tiling {
  // A software adapter has no fast shared memory, and pays dearly for a barrier.
  if (software && (arithmetic === 'f32' || rows <= MOST_THIN_ROWS))
    return { kind: 'thin', shape: { ROWS: rows <= 2 ? 1 : 8, TEAMS: 16, TEAM_LANES: 1, AHEAD: 1 }, splits: 1 };
  if (rows <= MOST_THIN_ROWS) {
    // A narrow output has few teams, so they must be large to keep the memory busy.
    const TEAM_LANES = weights.rows <= 4096 ? 128 : 32;
    const AHEAD = Math.min(rows === 1 ? 5 : 4, Math.ceil(weights.columns / 8 / TEAM_LANES));
    const shape = { ROWS: rows === 1 ? 1 : 4, TEAMS: 128 / TEAM_LANES, TEAM_LANES, AHEAD };
    return { kind: 'thin', shape, splits: 1 };
  }
  const { tiles, atOnce } = tuning;
  const whole = { kind: 'tile' as const, shape: tiles[rows <= 32 ? 0 : rows <= 512 ? 1 : 2], splits: 1 };
  const size = tileSize(whole);
  const workgroups = Math.ceil(rows / size.rows) * Math.ceil(weights.rows / size.columns);
  const rounds = workgroups > atOnce / 3 && weights.columns > 1024 ? 2 : 1;
  const splits = Math.min(maxSplits, (rounds * atOnce) / workgroups, weights.columns / SHORTEST_SPLIT);
  // A split is a whole number of slabs, and none is empty.
  const slabs = Math.ceil(weights.columns / whole.shape.DEPTH);
  return { ...whole, splits: Math.ceil(slabs / Math.ceil(slabs / Math.max(1, Math.floor(splits)))) };
}
