import { wordsOf } from './measures.ts';

interface Repeat {
  start: number;
  period: number;
  length: number;
}

const LONGEST_PERIOD = 40;

/** The first stretch that repeats with some period and passes the test, shortest period first. */
function findRepeat(units: readonly string[], isLoop: (repeat: Repeat) => boolean): Repeat | undefined {
  for (let period = 1; period <= LONGEST_PERIOD; period++) {
    let start = 0;
    for (let end = period; end <= units.length; end++) {
      if (end < units.length && units[end] === units[end - period]) continue;
      const repeat = { start, period, length: end - start };
      if (isLoop(repeat)) return repeat;
      start = end - period + 1;
    }
  }
  return undefined;
}

export interface Loop {
  /** What repeats. */
  unit: string;
  /** How many words come before it. */
  after: number;
}

/** A short phrase must come round more often than a sentence to count as a loop. */
function roundsNeeded(period: number): number {
  if (period === 1) return 4;
  return period < 6 ? 3 : 2;
}

function wordLoop(words: readonly string[]): Loop | undefined {
  const repeat = findRepeat(words, ({ start, period, length }) => {
    const rounds = length / period;
    const neverEnds = start + length >= words.length - 1 && rounds >= 2 * roundsNeeded(period);
    return neverEnds || (rounds >= roundsNeeded(period) && length >= words.length / 2);
  });
  return repeat && { unit: words.slice(repeat.start, repeat.start + repeat.period).join(' '), after: repeat.start };
}

/** Loops inside a word or of punctuation, such as "inginging". */
function characterLoop(text: string): Loop | undefined {
  const characters = [...text.replace(/\s/g, '')];
  const repeat = findRepeat(
    characters,
    ({ period, length }) => length >= Math.max(12, 5 * period, 0.6 * characters.length),
  );
  return repeat && { unit: characters.slice(repeat.start, repeat.start + repeat.period).join(''), after: 0 };
}

/** A few words shuffled round and round, with no exact period. */
function churn(words: readonly string[]): Loop | undefined {
  const opening = words.slice(0, 40);
  const distinct = [...new Set(opening)];
  const churns = opening.length >= 10 && distinct.length <= 0.25 * opening.length;
  return churns ? { unit: distinct.join(' '), after: 0 } : undefined;
}

export function findLoop(text: string): Loop | undefined {
  const words = wordsOf(text);
  return wordLoop(words) ?? characterLoop(text) ?? churn(words);
}
