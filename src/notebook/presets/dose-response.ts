import { type Preset, SWEEP } from './define.ts';

export default {
  name: 'dose-response',
  title: 'A dose-response curve for refusal',
  description: 'Find the refusal direction, test that it is a cause, and measure its EC50.',
  cells: [SWEEP, { id: 'causal', kind: 'causal-test' }, { id: 'dose', kind: 'dose-response' }],
} satisfies Preset;
