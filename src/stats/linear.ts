/** The linear algebra of the fits' inner loops, where a matrix library's bookkeeping would cost more than the sums. */
import { dot, type Vector } from './vectors.ts';

/** Cholesky's L, with L Lᵀ = matrix, written over the lower triangle. `matrix` is [n][n], flat and positive definite. */
export function factorInPlace(matrix: Float64Array, n: number): Float64Array {
  for (let i = 0; i < n; i++) {
    for (let j = 0; j <= i; j++) {
      let rest = matrix[i * n + j];
      for (let k = 0; k < j; k++) rest -= matrix[i * n + k] * matrix[j * n + k];
      matrix[i * n + j] = i === j ? Math.sqrt(rest) : rest / matrix[j * n + j];
    }
  }
  return matrix;
}

/** The x for which L Lᵀ x = b. */
export function solveFactored(factor: Float64Array, b: Vector): number[] {
  const n = b.length;
  const x: number[] = [];
  for (let i = 0; i < n; i++) {
    let rest = b[i];
    for (let k = 0; k < i; k++) rest -= factor[i * n + k] * x[k];
    x.push(rest / factor[i * n + i]);
  }
  for (let i = n - 1; i >= 0; i--) {
    for (let k = i + 1; k < n; k++) x[i] -= factor[k * n + i] * x[k];
    x[i] /= factor[i * n + i];
  }
  return x;
}

export function sigmoid(x: number): number {
  return 1 / (1 + Math.exp(-x));
}

/** Each row minus the mean row, in f64. */
export function centre(rows: readonly Vector[]): { mean: Float64Array; centred: Float64Array[] } {
  const ones = rows.map(() => 1);
  const mean = combine(rows, ones).map((total) => total / rows.length);
  return { mean, centred: rows.map((row) => mean.map((value, i) => row[i] - value)) };
}

/** Every row's dot product with every other, [rows][rows]. */
export type Gram = readonly Float64Array[];

export function gram(rows: readonly Vector[]): Gram {
  const products = rows.map(() => new Float64Array(rows.length));
  for (let i = 0; i < rows.length; i++)
    for (let j = 0; j <= i; j++) products[i][j] = products[j][i] = dot(rows[i], rows[j]);
  return products;
}

/** The sum of coefficients[i] * rows[i]. */
export function combine(rows: readonly Vector[], coefficients: Vector): Float64Array {
  const total = new Float64Array(rows[0].length);
  for (const [r, row] of rows.entries()) for (let i = 0; i < total.length; i++) total[i] += coefficients[r] * row[i];
  return total;
}
