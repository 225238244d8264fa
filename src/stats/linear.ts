/**
 * The linear algebra of the fits' inner loops, where a matrix library's bookkeeping would cost more than the sums.
 * Those loops take four rows at a time, the last row standing in for any past the end: a lone sum waits on each of its terms.
 */
import type { Vector } from './vectors.ts';

/** Cholesky's L, with L Lᵀ = matrix, written over the lower triangle. `matrix` is [n][n], flat and positive definite. */
export function factorInPlace(matrix: Float64Array, n: number): Float64Array {
  for (let j = 0; j < n; j++) {
    const top = j * n;
    let square = matrix[top + j];
    for (let k = 0; k < j; k++) square -= matrix[top + k] * matrix[top + k];
    const pivot = Math.sqrt(square);
    matrix[top + j] = pivot;
    const last = (n - 1) * n;
    for (let a = top + n; a <= last; a += 4 * n) {
      const b = Math.min(a + n, last);
      const c = Math.min(a + 2 * n, last);
      const d = Math.min(a + 3 * n, last);
      let restA = matrix[a + j];
      let restB = matrix[b + j];
      let restC = matrix[c + j];
      let restD = matrix[d + j];
      for (let k = 0; k < j; k++) {
        const shared = matrix[top + k];
        restA -= matrix[a + k] * shared;
        restB -= matrix[b + k] * shared;
        restC -= matrix[c + k] * shared;
        restD -= matrix[d + k] * shared;
      }
      matrix[a + j] = restA / pivot;
      matrix[b + j] = restB / pivot;
      matrix[c + j] = restC / pivot;
      matrix[d + j] = restD / pivot;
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
  return { mean, centred: rows.map((row) => combine([row, mean], [1, -1])) };
}

/** Every row's dot product with every other, [rows][rows]. */
export type Gram = readonly Float64Array[];

function fourDots(row: Float64Array, [a, b, c, d]: Float64Array[]): number[] {
  let [withA, withB, withC, withD] = [0, 0, 0, 0];
  for (let k = 0; k < row.length; k++) {
    const shared = row[k];
    withA += shared * a[k];
    withB += shared * b[k];
    withC += shared * c[k];
    withD += shared * d[k];
  }
  return [withA, withB, withC, withD];
}

export function gram(rows: readonly Vector[]): Gram {
  const products = rows.map(() => new Float64Array(rows.length));
  const doubles = rows.map((row) => (row instanceof Float64Array ? row : new Float64Array(row)));
  for (const [i, row] of doubles.entries())
    for (let first = 0; first <= i; first += 4) {
      const four = [0, 1, 2, 3].map((j) => Math.min(first + j, i));
      const sums = fourDots(
        row,
        four.map((j) => doubles[j]),
      );
      for (const [k, j] of four.entries()) products[i][j] = products[j][i] = sums[k];
    }
  return products;
}

/** The sum of coefficients[i] * rows[i]. */
export function combine(rows: readonly Vector[], coefficients: Vector): Float64Array {
  const total = new Float64Array(rows[0].length);
  for (let first = 0; first < rows.length; first += 4) {
    const [a, b = a, c = a, d = a] = rows.slice(first, first + 4);
    const [p, q, r, s] = [0, 1, 2, 3].map((k) => (first + k < rows.length ? coefficients[first + k] : 0));
    for (let i = 0; i < total.length; i++) total[i] = total[i] + p * a[i] + q * b[i] + r * c[i] + s * d[i];
  }
  return total;
}
