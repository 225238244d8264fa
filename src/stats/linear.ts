/** The linear algebra of the fits' inner loops, where a matrix library's bookkeeping would cost more than the sums. */
import type { Vector } from './vectors.ts';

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
