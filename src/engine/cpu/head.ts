/** The output head, and what is read from its logits. */
import type { ModelSpec } from '../../model/types.ts';
import { NON_FINITE_TOKEN } from '../backend.ts';
import { gumbel } from '../sampling.ts';
import type { LensRead, Sampling } from '../types.ts';
import type { HeadShard } from './sessions.ts';

/** Logits held at once: 32 MiB. */
const LOGIT_NUMBERS = 2 ** 23;

/** No draw of the noise is larger. */
const GREATEST_GUMBEL = 17;

/** Yields each row's logits, `[vocabulary]`, in one buffer that the next row overwrites. */
export async function* logitRows(
  shards: readonly HeadShard[],
  { width, vocabulary }: ModelSpec,
  residuals: Float32Array,
): AsyncGenerator<Float32Array, void> {
  const logits = new Float32Array(vocabulary);
  const batchLength = Math.ceil(LOGIT_NUMBERS / vocabulary) * width;
  for (let start = 0; start < residuals.length; start += batchLength) {
    const x = residuals.subarray(start, start + batchLength);
    const rows = x.length / width;
    const parts: Float32Array[] = [];
    for (const { session } of shards) parts.push((await session.run({ x: [x, [rows, width]] }, ['logits'])).logits);
    for (let row = 0; row < rows; row++) {
      let offset = 0;
      for (const part of parts) {
        const tokens = part.length / rows;
        logits.set(part.subarray(row * tokens, (row + 1) * tokens), offset);
        offset += tokens;
      }
      yield logits;
    }
  }
}

/** Each row's likeliest token. The logits never leave the runtime. */
export async function greedyTokens(
  shards: readonly HeadShard[],
  { width }: ModelSpec,
  residuals: Float32Array,
): Promise<number[]> {
  type Outputs = { best: BigInt64Array; top: Float32Array; sum: Float32Array };
  const leaders = Array.from({ length: residuals.length / width }, () => ({ token: 0, logit: -Infinity, sum: 0 }));
  let first = 0;
  for (const { session, tokens } of shards) {
    const { best, top, sum } = await session.run<Outputs>({ x: [residuals, [leaders.length, width]] }, [
      'best',
      'top',
      'sum',
    ]);
    for (const [row, leader] of leaders.entries()) {
      if (top[row] > leader.logit) Object.assign(leader, { token: first + Number(best[row]), logit: top[row] });
      leader.sum += sum[row];
    }
    first += tokens;
  }
  return leaders.map(({ token, sum }) => (Number.isFinite(sum) ? token : NON_FINITE_TOKEN));
}

function argmax(logits: Float32Array): number {
  let best = 0;
  for (let token = 0; token < logits.length; token++) {
    if (!Number.isFinite(logits[token])) return NON_FINITE_TOKEN;
    if (logits[token] > logits[best]) best = token;
  }
  return best;
}

export function chooseToken(logits: Float32Array, position: number, sampling?: Sampling): number {
  let best = argmax(logits);
  if (!sampling || best === NON_FINITE_TOKEN) return best;
  const { temperature, seed } = sampling;
  const score = (token: number): number => logits[token] / temperature + gumbel(seed, position, token);
  let bestScore = score(best);
  for (let token = 0; token < logits.length; token++)
    if (logits[token] / temperature + GREATEST_GUMBEL > bestScore && score(token) > bestScore) {
      best = token;
      bestScore = score(token);
    }
  return best;
}

/** log Σ exp(logit); NaN if a logit is not finite. */
function logSumExp(logits: Float32Array): number {
  const largest = logits[argmax(logits)];
  let total = 0;
  for (let token = 0; token < logits.length; token++) total += Math.exp(logits[token] - largest);
  return largest + Math.log(total);
}

/** The k likeliest tokens, best first; of equals, the lowest id. */
function topTokens(logits: Float32Array, k: number): number[] {
  const best = (tokens: number[]): number[] => tokens.sort((a, b) => logits[b] - logits[a]).slice(0, k);
  let kept: number[] = [];
  let floor = Number.NEGATIVE_INFINITY;
  for (let token = 0; token < logits.length; token++) {
    if (logits[token] <= floor || kept.push(token) < 2 * k) continue;
    kept = best(kept);
    floor = logits[kept[k - 1]];
  }
  return best(kept);
}

export function readLens(logits: Float32Array, read: LensRead): Float32Array {
  if (read.kind === 'logits') return logits.slice();
  const normaliser = logSumExp(logits);
  const logProbability = (token: number): number => logits[token] - normaliser;
  if (read.kind === 'logprobs') return Float32Array.from(read.tokens, logProbability);
  if (read.kind === 'top') {
    const tokens = topTokens(logits, read.k);
    return Float32Array.from([...tokens, ...tokens.map(logProbability)]);
  }
  let entropy = 0;
  for (let token = 0; token < logits.length; token++)
    entropy -= Math.exp(logProbability(token)) * logProbability(token);
  return Float32Array.of(entropy);
}

/** KL(reference ‖ logits), in nats. */
export function divergence(logits: Float32Array, reference: Float32Array): number {
  const [normaliser, referenceNormaliser] = [logSumExp(logits), logSumExp(reference)];
  let total = 0;
  for (let token = 0; token < logits.length; token++) {
    const logReference = reference[token] - referenceNormaliser;
    total += Math.exp(logReference) * (logReference - (logits[token] - normaliser));
  }
  return Math.max(0, total);
}
