/** Vector arithmetic. Sums are in f64, results in f32, and no argument is changed. */
import type { Rng } from './random.ts';

export type Vector = ArrayLike<number>;

/** A loop that has met more than four kinds of array runs ten times slower, so the usual kinds have loops of their own. */
export function dot(a: Vector, b: Vector): number {
  let sum = 0;
  if (a instanceof Float32Array && b instanceof Float32Array) for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  else if (a instanceof Float64Array && b instanceof Float64Array)
    for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  else for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

export function norm(a: Vector): number {
  return Math.sqrt(dot(a, a));
}

/** 0 when either vector has no length. */
export function cosine(a: Vector, b: Vector): number {
  return dot(a, b) / (norm(a) * norm(b) || 1);
}

export function scale(a: Vector, factor: number): Float32Array {
  const result = new Float32Array(a.length);
  for (let i = 0; i < a.length; i++) result[i] = a[i] * factor;
  return result;
}

/** a + factor * b. */
export function addScaled(a: Vector, b: Vector, factor: number): Float32Array {
  const result = new Float32Array(a.length);
  for (let i = 0; i < a.length; i++) result[i] = a[i] + factor * b[i];
  return result;
}

export function subtract(a: Vector, b: Vector): Float32Array {
  return addScaled(a, b, -1);
}

/** A vector of no length stays zero. */
export function unit(a: Vector): Float32Array {
  return scale(a, 1 / (norm(a) || 1));
}

export function meanVector(rows: readonly Vector[]): Float32Array {
  const sum = new Float64Array(rows[0].length);
  for (const row of rows) for (let i = 0; i < sum.length; i++) sum[i] += row[i];
  return scale(sum, 1 / rows.length);
}

/** The part of `a` that is orthogonal to each of these orthonormal vectors. */
export function reject(a: Vector, basis: readonly Vector[]): Float32Array {
  return basis.reduce<Float32Array>((rest, d) => addScaled(rest, d, -dot(rest, d)), scale(a, 1));
}

/** Gram-Schmidt, twice over for accuracy. A vector that depends on those before it is dropped. */
export function orthonormalise(vectors: readonly Vector[]): Float32Array[] {
  const basis: Float32Array[] = [];
  for (const vector of vectors) {
    const rest = reject(reject(unit(vector), basis), basis);
    if (norm(rest) > 1e-5) basis.push(unit(rest));
  }
  return basis;
}

export function randomUnit(width: number, rng: Rng): Float32Array {
  return unit(Array.from({ length: width }, rng.normal));
}
