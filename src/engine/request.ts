/** The form of a request, for the library and `yantra trace` alike. validate.ts then holds it against a model. */
import { z } from 'zod';
import { parseAs } from '../base/parse.ts';
import { BLOCK_SITES, SITES } from './sites.ts';
import type { Request } from './types.ts';

/** The vectors copied in this call of `parseRequests`. Thousands of requests share a few. */
let copies = new WeakMap<object, Float32Array>();

const vector = z
  .union([z.instanceof(Float32Array), z.instanceof(Float64Array), z.array(z.number())], 'expected a list of numbers')
  .transform((values, context) => {
    const known = copies.get(values);
    if (known) return known;
    const copy = new Float32Array(values);
    if (copy.every(Number.isFinite)) copies.set(values, copy);
    else context.addIssue('it holds a non-finite number');
    return copy;
  });

const whole = z.int('expected a whole number');
const count = whole.min(0, 'expected a whole number from 0');

const reach = { from: count.optional(), to: count.optional() };

const tokens = z.array(whole).min(1, 'the prompt is empty');

const site = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal(SITES[0].kind) }),
  z.strictObject({ kind: z.literal('head_out'), layer: whole, head: whole.optional() }),
  z.strictObject({ kind: z.enum(BLOCK_SITES.map(({ kind }) => kind)).exclude(['head_out']), layer: whole }),
]);

/** The edits that need no other run. */
const ownEdits = [
  z.strictObject({
    kind: z.literal('ablate'),
    directions: z.array(vector).min(1, 'an ablation needs at least one direction'),
    alpha: z.float32('expected a finite number').optional(),
    mode: z.enum(SITES[0].ablatedIn).optional(),
    target: z.array(vector).optional(),
    layers: z.tuple([whole, whole]).optional(),
    ...reach,
  }),
  z.strictObject({ kind: z.literal('add'), layer: whole, vector, ...reach }),
  z.strictObject({
    kind: z.literal('set'),
    site,
    values: z.array(vector).min(1, 'give at least one row, or leave the values out for zero').optional(),
    ...reach,
  }),
] as const;

const source = z.strictObject({
  tokens,
  edits: z.array(z.discriminatedUnion('kind', ownEdits)).optional(),
  from: count.optional(),
});

const edit = z.discriminatedUnion('kind', [
  ...ownEdits,
  z.strictObject({
    kind: z.literal('patch'),
    site,
    sources: z.array(source).min(1, 'a patch needs at least one source'),
    ...reach,
  }),
]);

const tap = z.strictObject({
  site,
  positions: z
    .union(
      [z.enum(['last', 'all', 'generated']), z.strictObject({ last: whole.min(1) })],
      'expected "last", "all", "generated" or { "last": a count }',
    )
    .optional(),
  when: z.enum(['before', 'after']).optional(),
  read: z.discriminatedUnion('kind', [
    z.strictObject({ kind: z.enum(['vectors', 'mean', 'logits', 'entropy', 'attention']) }),
    z.strictObject({ kind: z.literal('projections'), directions: z.array(vector) }),
    z.strictObject({ kind: z.literal('contributions'), direction: vector }),
    z.strictObject({ kind: z.literal('logit_contributions'), tokens: z.tuple([whole, whole]) }),
    z.strictObject({ kind: z.literal('top'), k: whole }),
    z.strictObject({
      kind: z.enum(['logprobs', 'likelihood']),
      tokens: z.array(whole).min(1, 'name at least one token'),
    }),
    z.strictObject({ kind: z.literal('kl'), against: z.array(edit) }),
  ]),
});

export const requestSchema = z.strictObject({
  tokens,
  edits: z.array(edit).optional(),
  taps: z.array(tap).optional(),
  generate: count.optional(),
  sampling: z.strictObject({ temperature: z.number().positive(), seed: whole }).optional(),
  stop: z.boolean().optional(),
});

/** A cache hands the engine requests that it has checked already. */
const checked = new WeakSet<Request>();

/** Checked copies. They share no array with the originals, which the caller may refill at once. */
export function parseRequests(requests: readonly Request[]): Request[] {
  if (Array.isArray(requests) && requests.every((request) => checked.has(request))) return [...requests];
  copies = new WeakMap();
  const parsed = parseAs(z.array(requestSchema), requests, 'The list of requests');
  for (const request of parsed) checked.add(request);
  return parsed;
}
