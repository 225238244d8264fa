/** Refuses a bad request before any work is done, in one line that names the cause. */
import { InputError } from '../model/errors.ts';
import type { ModelSpec } from '../model/types.ts';
import { norm } from '../stats/vectors.ts';
import { EDITED_REPLY_LIMIT } from './limits.ts';
import { hasEffect } from './program.ts';
import type { Edit, Request, Tap } from './types.ts';

function isIndex(value: number, length = Number.MAX_SAFE_INTEGER): boolean {
  return Number.isInteger(value) && value >= 0 && value < length;
}

function checkTokens(tokens: readonly number[], { vocabulary }: ModelSpec): void {
  for (const token of tokens)
    if (!isIndex(token, vocabulary))
      throw new InputError(
        `Token id ${token} is out of range: this model's vocabulary has ids 0 to ${vocabulary - 1}.`,
      );
}

function checkLayer(layer: number, { layers }: ModelSpec): void {
  if (!isIndex(layer, layers))
    throw new InputError(`Layer ${layer} is out of range: this model has layers 0 to ${layers - 1}.`);
}

// Thousands of requests share a few vectors.
const norms = new WeakMap<Float32Array, number>();

/** Gives the vector's length. */
function checkVector(name: string, vector: Float32Array, { width }: ModelSpec): number {
  if (vector.length !== width)
    throw new InputError(`${name} has the wrong width: ${vector.length} numbers, where this model has ${width}.`);
  const length = norms.get(vector) ?? norm(vector);
  norms.set(vector, length);
  if (!Number.isFinite(length)) throw new InputError(`${name} holds a non-finite number.`);
  return length;
}

function checkEdit(edit: Edit, spec: ModelSpec): void {
  if (!isIndex(edit.from ?? 0))
    throw new InputError(`An edit's "from" must be a position, a whole number from 0, not ${edit.from}.`);
  if (edit.kind === 'add') {
    checkLayer(edit.layer, spec);
    checkVector('An added vector', edit.vector, spec);
    return;
  }
  if (!Number.isFinite(Math.fround(edit.alpha ?? 1)))
    throw new InputError(`An ablation's alpha must be a finite number in f32, not ${edit.alpha}.`);
  if (edit.directions.length === 0) throw new InputError('An ablation needs at least one direction.');
  for (const direction of edit.directions)
    if (checkVector('A direction', direction, spec) === 0)
      throw new InputError('A direction has zero length, so there is nothing to ablate.');
  if (!edit.target) return;
  if (edit.mode === 'writes') throw new InputError('A target works in stream mode only, not in writes mode.');
  if (edit.target.length !== spec.layers + 1)
    throw new InputError(
      `A target needs ${spec.layers + 1} points, one for the embedding and one for each block, not ${edit.target.length}.`,
    );
  for (const point of edit.target) checkVector('A target point', point, spec);
}

function checkTap({ site, read }: Tap, spec: ModelSpec): void {
  if (site.kind !== 'embed') checkLayer(site.layer, spec);
  if (read.kind === 'projections') for (const direction of read.directions) checkVector('A direction', direction, spec);
  if (read.kind === 'kl') for (const edit of read.against) checkEdit(edit, spec);
  if (read.kind === 'logprobs') checkTokens(read.tokens, spec);
  if (read.kind === 'top' && !isIndex(read.k - 1, spec.vocabulary))
    throw new InputError(`A lens reads the top 1 to ${spec.vocabulary} tokens, not ${read.k}.`);
}

function checkLength({ tokens, generate = 0, edits = [], taps = [] }: Request, { contextLimit }: ModelSpec): void {
  if (tokens.length === 0) throw new InputError('The prompt is empty: it needs at least one token.');
  if (tokens.length > contextLimit)
    throw new InputError(`The prompt has ${tokens.length} tokens, over the context limit of ${contextLimit}.`);
  if (!isIndex(generate)) throw new InputError(`"generate" must be a whole number from 0, not ${generate}.`);
  if (generate > EDITED_REPLY_LIMIT && edits.some(hasEffect))
    throw new InputError(
      `A reply under an edit is limited to ${EDITED_REPLY_LIMIT} tokens, and ${generate} were asked.`,
    );
  // The last token generated takes a position only if a tap reads it.
  const inputs = taps.some((tap) => tap.positions === 'generated') ? generate : generate - 1;
  if (tokens.length + inputs > contextLimit)
    throw new InputError(
      `A prompt of ${tokens.length} tokens and ${generate} new ones are over the context limit of ${contextLimit}.`,
    );
}

export function validate(request: Request, spec: ModelSpec): void {
  checkLength(request, spec);
  checkTokens(request.tokens, spec);
  for (const edit of request.edits ?? []) checkEdit(edit, spec);
  for (const tap of request.taps ?? []) checkTap(tap, spec);
  if (!request.sampling) return;
  const { temperature, seed } = request.sampling;
  if (!(Number.isFinite(temperature) && temperature > 0))
    throw new InputError(`A sampling temperature must be a finite number above 0, not ${temperature}.`);
  if (!Number.isSafeInteger(seed)) throw new InputError(`A sampling seed must be a whole number, not ${seed}.`);
}

export function nonFiniteError(): InputError {
  return new InputError(
    'The model gave non-finite activations (NaN or infinity): an edit is too strong, or the weights are corrupt.',
  );
}
