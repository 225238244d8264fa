import type { Experiment } from './types.ts';

const modules = import.meta.glob<Experiment>(['./*.ts', '!./types.ts', '!./registry.ts'], {
  eager: true,
  import: 'default',
});

export const EXPERIMENTS: ReadonlyMap<string, Experiment> = new Map(
  Object.values(modules).map((experiment) => [experiment.kind, experiment]),
);
