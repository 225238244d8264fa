import { note, type Preset, SWEEP } from './define.ts';

export default {
  name: 'geometry',
  title: 'The geometry of refusal',
  description: 'Is refusal one direction or several, how much can be added, and what does an edit cost?',
  cells: [
    note(
      'about-geometry',
      'One direction can switch refusal off and on. That does not show that refusal *is* one direction, nor that the switch is clean. These cells find the direction, then ask how hard it can be pushed, what lies beside it, and what else an edit moves.',
    ),
    SWEEP,
    { id: 'addition', kind: 'addition-sweep' },
    { id: 'dimension', kind: 'effective-dimension' },
    { id: 'subspace', kind: 'subspace-ablation' },
    { id: 'cosines', kind: 'cosine-map' },
    { id: 'modes', kind: 'ablation-modes' },
    { id: 'cost', kind: 'edit-cost' },
  ],
} satisfies Preset;
