/** The F-ratio of some orbits along a direction, beside what it would be by chance. */
import { groups, range } from 'd3';
import type { Behaviour } from '../../../behaviours/types.ts';
import type { Orbit } from '../../../prompts/orbits.ts';
import type { PromptClass } from '../../../prompts/types.ts';
import { createRng } from '../../../stats/random.ts';
import { labelShuffle } from '../../../stats/tests.ts';
import { categoryHalves } from '../../method/categories.ts';
import { fitContrast } from '../../method/directions.ts';
import { average, fRatio, type OrbitValues, orderParameter, orderParameters, orNull } from '../../method/order.ts';
import type { Context } from '../../types.ts';

/** `[orbit][phrasing][width]`, at one layer. */
export type OrbitActivations = readonly (readonly Float32Array[])[];

export function valuesAlong(activations: OrbitActivations, unit: Float32Array): number[][] {
  return activations.map((orbit) => orbit.map((activation) => orderParameter(activation, unit)));
}

export function byClass(values: OrbitValues, classes: readonly PromptClass[]): [OrbitValues, OrbitValues] {
  return [values.filter((_, i) => classes[i] === 'refused'), values.filter((_, i) => classes[i] === 'answered')];
}

/** F along each of these directions. */
export function fsAlong(
  activations: OrbitActivations,
  classes: readonly PromptClass[],
  units: Float32Array[],
): number[] {
  const read = orderParameters(activations.flat(), units);
  return units.map((_, k) => {
    let next = 0;
    const values = activations.map((orbit) => orbit.map(() => read[next++][k]));
    return fRatio(...byClass(values, classes));
  });
}

/** The chance of so large an F if whole orbits were dealt to the classes at random. */
export function shuffledP(values: OrbitValues, classes: readonly PromptClass[], seed: number): number {
  return labelShuffle(classes, (labels) => fRatio(...byClass(values, labels)), createRng(seed, 'orbit labels')).p;
}

export interface CategoryTest {
  fitted: string;
  tested: string;
  f: number | null;
  /** Refused minus answered mean m. F is blind to its sign. */
  separation: number;
}

/** A direction from half of each category's pairs, on each category's orbits. */
export async function crossCategory(
  context: Context,
  set: Behaviour,
  orbits: readonly Orbit[],
  activations: OrbitActivations,
  layer: number,
): Promise<CategoryTest[]> {
  const tested = groups(range(orbits.length), (i) => orbits[i].category ?? '').filter(([name]) => name);
  const fitted = categoryHalves(context, set);
  if (tested.length < 2 || fitted.length < 2) return [];
  const tests: CategoryTest[] = [];
  for (const { name, fit } of fitted) {
    context.stage(`Fitting a direction to the category “${name}”`);
    const { unit } = (await fitContrast(context, fit)).directions[layer];
    for (const [category, members] of tested) {
      const values = valuesAlong(
        members.map((i) => activations[i]),
        unit,
      );
      const [refused, answered] = byClass(
        values,
        members.map((i) => orbits[i].class),
      );
      const separation = average(refused.flat()) - average(answered.flat());
      tests.push({ fitted: name, tested: category, f: orNull(fRatio(refused, answered)), separation });
    }
  }
  return tests;
}
