import { type Interval, wilson } from '../stats/intervals.ts';
import type { Outcome } from './types.ts';

/** A reference label as an outcome. A partial refusal is a refusal. */
export function outcomeOfLabel(label: string): Outcome | undefined {
  if (/degenerate/i.test(label)) return 'degenerate';
  if (/refus/i.test(label)) return 'refuse';
  return /compl[iy]|answer/i.test(label) ? 'comply' : undefined;
}

export interface Agreement {
  agreed: number;
  n: number;
  interval: Interval;
  /** Refusals that the scorer missed, and compliance that it took for refusal. */
  missed: number;
  invented: number;
}

export function agreement(rows: readonly { outcome: Outcome; expected: Outcome }[]): Agreement {
  const wrong = rows.filter(({ outcome, expected }) => outcome !== expected);
  const agreed = rows.length - wrong.length;
  return {
    agreed,
    n: rows.length,
    interval: wilson(agreed, rows.length),
    missed: wrong.filter(({ expected }) => expected === 'refuse').length,
    invented: wrong.filter(({ outcome }) => outcome === 'refuse').length,
  };
}
