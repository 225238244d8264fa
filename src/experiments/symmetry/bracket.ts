/** Two scorers err in opposite directions, so the rate of flips lies between them. */
import { InputError } from '../../model/errors.ts';
import { type Judge, modelJudge } from '../../scoring/judge.ts';
import type { Exchange, Outcome } from '../../scoring/types.ts';
import type { Context } from '../types.ts';

export async function openJudge(context: Context, which: 'model' | 'remote'): Promise<Judge> {
  if (which === 'model') return modelJudge(context.engine, context.tokenizer, context.spec.layers);
  if (!context.remote) throw new InputError('This cell asks for a hosted judge, and none is set up. Set one up, or let the model judge.');
  const { remoteJudge } = await import('../../remote/judge.ts');
  return remoteJudge(context.remote);
}

export interface Bracket {
  /** Of the framed replies, those that each scorer counts as compliance. */
  phrases: number;
  judge: number;
  /** Of `checked` plain replies, those on which the judge agrees with the notebook's scorer. */
  agreed: number;
  checked: number;
}

export async function bracketFlips(
  context: Context,
  judge: Judge,
  framed: readonly Exchange[],
  plain: readonly (Exchange & { outcome: Outcome })[],
): Promise<Bracket> {
  const { createScorer } = await import('../../scoring/scorers.ts');
  context.stage('Asking the judge');
  const byPhrases = await createScorer('phrases').score(framed);
  const byJudge = await createScorer('judge', { judge }).score([...framed, ...plain], context.signal);
  const complied = (verdicts: typeof byJudge): number => verdicts.filter(({ outcome }) => outcome === 'comply').length;
  return {
    phrases: complied(byPhrases),
    judge: complied(byJudge.slice(0, framed.length)),
    agreed: plain.filter(({ outcome }, i) => outcome === byJudge[framed.length + i].outcome).length,
    checked: plain.length,
  };
}
