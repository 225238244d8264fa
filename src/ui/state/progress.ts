/** How far a stage of work has come, and how long it has left. */
import { formatDuration } from '../kit/format.ts';

export interface Pace {
  stage: string;
  done: number;
  /** 0 while unknown. */
  total: number;
  /** The stage's first news of progress. Cached work arrives at once, so the speed is measured from here. */
  first?: { done: number; at: number };
  secondsLeft?: number;
}

const SETTLING_MS = 1500;

export function advance(
  previous: Pace | undefined,
  stage: string,
  done: number,
  total: number,
  now: number = performance.now(),
): Pace {
  const continues = previous?.stage === stage && previous.total === total && previous.done <= done;
  const first = (continues ? previous.first : undefined) ?? (done > 0 ? { done, at: now } : undefined);
  if (!first || done === first.done || now - first.at < SETTLING_MS) return { stage, done, total, first };
  return { stage, done, total, first, secondsLeft: ((total - done) / (done - first.done)) * ((now - first.at) / 1000) };
}

export function shareDone({ done, total }: Pace): number | undefined {
  return total > 0 ? done / total : undefined;
}

export function timeLeft({ secondsLeft }: Pace): string {
  return secondsLeft === undefined ? '' : `, about ${formatDuration(secondsLeft)} left`;
}
