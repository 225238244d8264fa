/** A software adapter compiles and runs real tiles slowly. gpu-compute and gpu-fast try each of those alone. */
export const SMALL_TILE = { ROW_LANES: 8, COLUMN_LANES: 2, ROWS: 2, QUADS: 2, DEPTH: 16 };

export function shrinkTiles(device) {
  device.tuning = { ...device.tuning, tiles: Array(3).fill(SMALL_TILE), atOnce: 24 };
}
