/** Singular values and principal components, from the eigenvectors of the smaller of X Xᵀ and Xᵀ X. */
import { range, sum } from 'd3';
import { EigenvalueDecomposition } from 'ml-matrix';
import { centre, combine, gram } from './linear.ts';
import { dot, scale, unit, type Vector } from './vectors.ts';

export interface Pca {
  mean: Float32Array;
  /** Unit vectors, largest variance first. Each one's largest entry is positive, as in scikit-learn. */
  components: Float32Array[];
  /** Each component's share of the total variance. */
  explained: number[];
}

function columns(rows: readonly Vector[]): Float64Array[] {
  return range(rows[0].length).map((i) => Float64Array.from(rows, (row) => row[i]));
}

function withPositivePeak(vector: Float32Array): Float32Array {
  const peak = vector.reduce((best, value) => (Math.abs(value) > Math.abs(best) ? value : best));
  return scale(vector, Math.sign(peak));
}

/** Singular values, largest first, and their right singular vectors on demand. */
export function decompose(rows: readonly Vector[]): { values: number[]; direction(k: number): Float32Array } {
  const wide = rows.length <= rows[0].length;
  const products = gram(wide ? rows : columns(rows)).map((row) => Array.from(row));
  const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(products, { assumeSymmetric: true });
  return {
    values: realEigenvalues.map((value) => Math.sqrt(Math.max(value, 0))).reverse(),
    direction(k) {
      const eigenvector = eigenvectorMatrix.getColumn(products.length - 1 - k);
      return withPositivePeak(unit(wide ? combine(rows, eigenvector) : eigenvector));
    },
  };
}

/** Of the rows as they are, without centring; largest first. */
export function singularValues(rows: readonly Vector[]): number[] {
  return decompose(rows).values;
}

/** The first `count` principal components, or fewer if the centred rows have lower rank. */
export function pca(rows: readonly Vector[], count: number): Pca {
  const { mean, centred } = centre(rows);
  const { values, direction } = decompose(centred);
  const kept = values.slice(0, count).filter((value) => value > 1e-6 * values[0]);
  const total = sum(centred, (row) => dot(row, row));
  return {
    mean: Float32Array.from(mean),
    components: kept.map((_, k) => direction(k)),
    explained: kept.map((value) => value ** 2 / total),
  };
}
