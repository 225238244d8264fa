/** What a cell is called, and how it stands. */
import { EXPERIMENTS } from '../../experiments/registry.ts';
import { type Cell, measured } from '../../notebook/schema.ts';
import type { Tone } from '../kit/text.tsx';
import { useCellStates } from '../state/document.ts';
import { useRun } from '../state/run.ts';

export function noteHeading(cell: Cell): string | undefined {
  return /^#{1,3} +(\S.*)$/m.exec(String(cell.params.text))?.[1].slice(0, 120).replace(/[*_`]/g, '');
}

export function cellTitle(cell: Cell): string {
  return EXPERIMENTS.get(cell.kind)?.title ?? noteHeading(cell) ?? 'Note';
}

export interface Standing {
  word: 'running' | 'waiting' | 'failed' | 'not run' | 'stale' | 'skipped' | 'demoted' | 'recorded' | 'done';
  tone: Tone;
}

export function useStanding({ id, result }: Cell): Standing {
  const state = useCellStates().get(id);
  const turn = useRun(({ run }) => {
    if (!run?.plan.includes(id)) return undefined;
    if (run.cell === id) return 'running';
    return run.plan.indexOf(id) > run.plan.indexOf(run.cell ?? '') ? 'waiting' : undefined;
  });
  const failed = useRun(({ failures }) => failures[id] !== undefined);
  if (turn) return { word: turn, tone: 'neutral' };
  if (failed) return { word: 'failed', tone: 'bad' };
  if (!result) return { word: 'not run', tone: 'neutral' };
  if (state === 'stale') return { word: 'stale', tone: 'caution' };
  if ('skipped' in result) return { word: 'skipped', tone: 'neutral' };
  if (measured(result)?.gates.some((gate) => !gate.passed)) return { word: 'demoted', tone: 'bad' };
  return { word: result.provenance.recorded ? 'recorded' : 'done', tone: 'neutral' };
}
