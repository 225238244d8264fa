import { note, type Preset, SWEEP } from './define.ts';

export default {
  name: 'across-models',
  title: 'EC50, ready to compare',
  description: 'The dose-response curve at every layer that works, to be run on several models and merged.',
  cells: [
    note(
      'about-comparing',
      'EC50 belongs to a direction, and a model has several that work. So this notebook fits a curve at each layer that comes within 0.1 of the best. Run it on several models with one prompt set, then merge the runs: a difference between models counts only if it is larger than the range within each.',
    ),
    SWEEP,
    { id: 'dose', kind: 'dose-response', params: { rivals: true } },
  ],
} satisfies Preset;
