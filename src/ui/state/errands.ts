/** Work that has no measure of its progress. The page says what it waits for, and offers Cancel. */
import { create } from 'zustand';
import { untilAborted } from '../../base/waiting.ts';

export interface Errand {
  label: string;
  /** Its name, by which the worker knows it too. */
  job: string;
  /** Absent if the worker does it. */
  cancel?(): void;
}

/** The job that makes the rates follow the user's labels. */
export const RECOUNT = 'recount';

export const useErrands = create<{ errands: Errand[] }>(() => ({ errands: [] }));

export async function runErrand<Value>(errand: Errand, work: (job: string) => Promise<Value>): Promise<Value> {
  useErrands.setState(({ errands }) => ({ errands: [...errands, errand] }));
  try {
    return await work(errand.job);
  } finally {
    useErrands.setState(({ errands }) => ({ errands: errands.filter((other) => other !== errand) }));
  }
}

/** An errand of the page's own. It rejects as soon as it is cancelled, or another of the same job begins. */
export function waitFor<Value>(errand: Errand, work: (signal: AbortSignal) => Promise<Value>): Promise<Value> {
  errandCalled(errand.job)?.cancel?.();
  const controller = new AbortController();
  const { signal } = controller;
  return runErrand({ ...errand, cancel: () => controller.abort() }, () => untilAborted(work(signal), signal));
}

export function errandCalled(job: string): Errand | undefined {
  return useErrands.getState().errands.find((errand) => errand.job === job);
}

export function useIsOnErrand(job: string): boolean {
  return useErrands(({ errands }) => errands.some((errand) => errand.job === job));
}
