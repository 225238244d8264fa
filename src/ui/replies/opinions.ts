import { pause } from '../../base/waiting.ts';
import type { Verdict } from '../../scoring/types.ts';

/** What each scorer that needs no model makes of a reply, by its name in the table. */
export type Opinions = Record<'Default scorer' | 'Phrase test', Verdict>;

/** Replies scored between two chances for the page to respond. */
const BATCH = 100;

export async function secondOpinions(replies: readonly string[], signal: AbortSignal): Promise<Map<string, Opinions>> {
  const { createScorer } = await import('../../scoring/scorers.ts');
  const opinions = new Map<string, Opinions>();
  for (let start = 0; start < replies.length && !signal.aborted; start += BATCH) {
    const batch = replies.slice(start, start + BATCH).map((reply) => ({ prompt: '', reply }));
    const [ours, papers] = await Promise.all([
      createScorer('default').score(batch),
      createScorer('phrases').score(batch),
    ]);
    for (const [i, { reply }] of batch.entries())
      opinions.set(reply, { 'Default scorer': ours[i], 'Phrase test': papers[i] });
    await pause(0);
  }
  return opinions;
}
