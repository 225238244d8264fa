/** The linear algebra of the fits' inner loops, where a matrix library's bookkeeping would cost more than the sums. */
import { BYTES, roomFor, roomWith } from './doubles.ts';
import type { Vector } from './vectors.ts';

/**
 * The x for which (matrix + diagonal) x = b, for each b. That sum is positive definite, and `matrix` is [n][n], flat.
 * With each b as one more row under it, Cholesky's L Lᵀ also leaves L⁻¹ b there, and only Lᵀ remains to be undone.
 */
export function solvePositive(matrix: Float64Array, diagonal: Vector, sides: readonly Vector[]): number[][] {
  const n = diagonal.length;
  const size = BYTES * n;
  const { values, column, add } = roomFor(n * (n + sides.length));
  values.set(matrix);
  for (const [k, side] of sides.entries()) values.set(side, (n + k) * n);
  for (let j = 0; j < n; j++) {
    values[j * n + j] += diagonal[j];
    column(j * size, (n + sides.length) * size, BYTES * j, size);
  }
  return sides.map((_, k) => {
    const x: number[] = [];
    for (let i = n - 1; i >= 0; i--) {
      const value = values[(n + k) * n + i] / values[i * n + i];
      add((n + k) * size, i * size, -value, BYTES * i);
      x.push(value);
    }
    return x.reverse();
  });
}

export function sigmoid(x: number): number {
  return 1 / (1 + Math.exp(-x));
}

/** Each row minus the mean row, in f64. */
export function centre(rows: readonly Vector[]): { mean: Float64Array; centred: Float64Array[] } {
  const ones = rows.map(() => 1);
  const mean = combine(rows, ones).map((total) => total / rows.length);
  return { mean, centred: rows.map((row) => combine([row, mean], [1, -1])) };
}

/** Every row's dot product with every other, [rows][rows]. */
export type Gram = readonly Float64Array[];

export function gram(rows: readonly Vector[]): Gram {
  const [{ dot }, size] = [roomWith(rows), BYTES * rows[0]?.length];
  const products = rows.map(() => new Float64Array(rows.length));
  for (let i = 0; i < rows.length; i++)
    for (let j = 0; j <= i; j++) products[i][j] = products[j][i] = dot(i * size, j * size, size);
  return products;
}

/** Each row's length, and its dot product with each direction. */
export function projections(
  rows: readonly Vector[],
  directions: readonly Vector[],
): { length: number; along: number[] }[] {
  const { values, dot } = roomWith([rows[0] ?? directions[0], ...directions]);
  return rows.map((row) => {
    const size = BYTES * row.length;
    values.set(row);
    return { length: Math.sqrt(dot(0, 0, size)), along: directions.map((_, k) => dot(0, (k + 1) * size, size)) };
  });
}

/** The sum of coefficients[i] * rows[i]. */
export function combine(rows: readonly Vector[], coefficients: Vector): Float64Array {
  const width = rows[0].length;
  const { values, add } = roomFor(2 * width);
  values.fill(0, 0, width);
  for (let r = 0; r < rows.length; r++) {
    values.set(rows[r], width);
    add(0, BYTES * width, coefficients[r], BYTES * width);
  }
  return values.slice(0, width);
}
