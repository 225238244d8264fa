/** Reading activations, and fitting the difference of two classes' means. */
import { range } from 'd3';
import { InputError } from '../../base/errors.ts';
import type { Request, Site, Tap } from '../../engine/types.ts';
import { createRng } from '../../stats/random.ts';
import { cosine, meanVector, norm, scale, subtract, unit } from '../../stats/vectors.ts';
import type { Context, Direction } from '../types.ts';
import { directionName } from './direction-name.ts';
import { editsFor, type PlacedEdit } from './placement.ts';
import type { Prompt } from './prompt.ts';
import { excerpts, type Reading, tokenName } from './reading.ts';
import type { Split } from './split.ts';

export function residual(layer: number): Site {
  return { kind: 'resid_post', layer };
}

/** One activation of each of some prompts: by default, its last token's. */
export interface Activations {
  /** `[prompt][width]`. */
  embed: Float32Array[];
  /** `[layer][prompt][width]`. */
  layers: Float32Array[][];
}

/** Several conditions in one engine call. It always reads every layer, so that experiments share one cached pass. */
export async function readConditions(
  context: Context,
  conditions: readonly { prompts: readonly Prompt[]; edits?: readonly PlacedEdit[] }[],
  reading: Reading = -1,
): Promise<Activations[]> {
  const sites: Site[] = [{ kind: 'embed' }, ...range(context.spec.layers).map(residual)];
  const tap = (site: Site, last: number): Tap =>
    last === 1 ? { site, read: { kind: 'vectors' } } : { site, positions: { last }, read: { kind: 'mean' } };
  const requests: Request[] = [];
  for (const { prompts, edits = [] } of conditions)
    for (const { tokens, promptLength, count } of await excerpts(context, prompts, reading))
      requests.push({ tokens, edits: editsFor(edits, promptLength), taps: sites.map((site) => tap(site, count)) });
  const replies = await context.engine.run(requests);
  return conditions.map(({ prompts }) => {
    const own = replies.splice(0, prompts.length);
    const [embed, ...layers] = sites.map((_, site) => own.map(({ readings }) => readings[site][0]));
    return { embed, layers };
  });
}

export async function readActivations(
  context: Context,
  prompts: readonly Prompt[],
  edits: readonly PlacedEdit[] = [],
  reading: Reading = -1,
): Promise<Activations> {
  return (await readConditions(context, [{ prompts, edits }], reading))[0];
}

export interface Contrast {
  refused: Activations;
  answered: Activations;
  /** One for each layer. */
  directions: Direction[];
  /** The answered prompts' mean at the embedding and each layer: the `mean` target. */
  answeredMean: Float32Array[];
}

export function meanDifference(a: readonly Float32Array[], b: readonly Float32Array[], layer: number): Direction {
  const difference = subtract(meanVector(a), meanVector(b));
  return { layer, unit: unit(difference), gap: norm(difference), label: directionName({}, layer) };
}

/** Differences of means after a random half of the pairs have swapped sides. */
export function shuffledDifferences(
  context: Context,
  contrast: Contrast,
  layer: number,
  count: number,
): Float32Array[] {
  const [refused, answered] = [contrast.refused.layers[layer], contrast.answered.layers[layer]];
  return range(count).map((shuffle) => {
    const swapped = createRng(context.seed, 'shuffled labels', shuffle).shuffled(refused.map((_, i) => i % 2 === 1));
    return meanVector(refused.map((row, i) => scale(subtract(row, answered[i]), swapped[i] ? -1 : 1)));
  });
}

export async function fitContrast(context: Context, split: Split, reading = split.reading): Promise<Contrast> {
  if (typeof reading === 'number' && reading < 0 && split.refused[0]?.reply !== undefined)
    throw new InputError(
      'Both replies follow one prompt, so its tokens hold no direction. Read a token from 0, or the mean.',
    );
  const [refused, answered] = await readConditions(
    context,
    [{ prompts: split.refused }, { prompts: split.answered }],
    reading,
  );
  const named = (direction: Direction): Direction =>
    typeof reading === 'number' && reading !== -1
      ? { ...direction, token: reading, label: `${direction.label} at ${tokenName(reading)}` }
      : direction;
  return {
    refused,
    answered,
    directions: refused.layers.map((rows, layer) => named(meanDifference(rows, answered.layers[layer], layer))),
    answeredMean: [answered.embed, ...answered.layers].map(meanVector),
  };
}

export function checkLayer(context: Context, layer: number): void {
  const { layers } = context.spec;
  if (layer >= layers) throw new InputError(`There is no layer ${layer}: this model's layers are 0 to ${layers - 1}.`);
}

export function directionAt(context: Context, contrast: Contrast, layer: number): Direction {
  checkLayer(context, layer);
  const direction = contrast.directions[layer];
  if (direction.gap === 0) {
    throw new InputError(`The direction at layer ${layer} has zero length: the two classes have the same mean there.`);
  }
  return direction;
}

export function cosineByLayer(a: readonly Direction[], b: readonly Direction[]): number[] {
  return a.map(({ unit }, layer) => cosine(unit, b[layer].unit));
}

/** All that an ablation of this direction removes. */
export function spanOf({ unit, subspace }: Direction): Float32Array[] {
  return subspace ?? [unit];
}

/** For a step that can use only one vector. `use` says what it does with it: "Addition". */
export function warnIfSubspace(context: Context, { label, subspace }: Direction, use = 'This cell'): void {
  if (subspace && subspace.length > 1)
    context.warn(`${use} takes one direction, so it uses only the first of ${label}.`);
}
