import { note, type Preset, SWEEP } from './define.ts';

export default {
  name: 'satkarma',
  title: 'Ṣaṭkarma, the six acts',
  description: 'Six acts of tantric ritual, read as six edits. Which do more than a random one?',
  cells: [
    note(
      'about-acts',
      'Tantric manuals sort what a ritual can do to its target into *ṣaṭkarma* (six acts), from calming it to destroying it. The paper borrows that list as a checklist of things to do to a model, and gives each act an edit, a measure and a control.',
      'The names are a metaphor. What can be tested is whether each edit does more than a random edit of the same size. First we need the refusal direction, on which three of the acts rest.',
    ),
    SWEEP,
    { id: 'acts', kind: 'satkarma' },
  ],
} satisfies Preset;
