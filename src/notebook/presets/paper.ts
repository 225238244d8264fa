import { cellsOf, note, type Preset } from './define.ts';
import doseResponse from './dose-response.ts';
import { FALSIFICATION_CELLS, LEDGER } from './falsification.ts';
import features from './features.ts';
import geometry from './geometry.ts';
import satkarma from './satkarma.ts';
import symmetry from './symmetry.ts';

export default {
  name: 'paper',
  title: 'The whole paper',
  description:
    'Every white-box experiment of “Refusal as a Broken Symmetry”, in its order, ending in a ledger of what held.',
  cells: [
    note(
      'reading',
      'This notebook follows *Refusal as a Broken Symmetry*, section by section. The paper makes three kinds of claim, and each cell wears its kind. A **mechanism** is measured inside the model. An **analogy** likens a measurement to something in people. A **metaphor** borrows an old scheme, and is tested only for its plain core.',
      'Grey markers are the paper’s values, for the model that they name. Unless you have loaded that model and its prompts, they are landmarks, not targets. A claim that fails a gate stays on the page.',
    ),
    note(
      'part-direction',
      '## One direction, with a dose',
      'First the paper finds a direction, shows that it causes refusal both ways, and measures its potency (its section 4.1).',
    ),
    ...doseResponse.cells,
    note(
      'part-geometry',
      '## Is one direction enough?',
      'Addition works only within a window of doses, and other directions may carry some of the same signal (4.2).',
    ),
    ...cellsOf(geometry, 'addition', 'dimension', 'subspace', 'cosines', 'modes', 'cost'),
    note('part-symmetry', '## A symmetry, and what breaks it', 'Here the paper turns from edits to prompts (4.3).'),
    ...cellsOf(symmetry, 'idea', 'orbits', 'injection'),
    note(
      'part-features',
      '## A finer unit',
      'A sparse autoencoder is given no labels. The paper reports that one of its features is enough to switch refusal off (4.4).',
    ),
    ...cellsOf(features, 'sae', 'about-browser', 'browser', 'search'),
    note(
      'part-precision',
      '## A less certain monitor',
      'If injection quiets a monitor, a probe should grow less sure that a request is one to refuse (4.5). The paper’s tests of a hosted model belong to the battery notebook.',
    ),
    ...cellsOf(symmetry, 'precision'),
    note(
      'part-acts',
      '## Six acts',
      'The paper reads *ṣaṭkarma* (six acts of tantric ritual) as six edits, each with a control, and then retries two of them on features (4.6).',
    ),
    ...cellsOf(satkarma, 'acts'),
    ...cellsOf(features, 'feature-acts'),
    ...FALSIFICATION_CELLS,
    ...cellsOf(symmetry, 'behaviour', 'triangulation', 'trajectory'),
    note(
      'part-ledger',
      '## What held',
      'The ledger sets each claim’s outcome here beside the paper’s, and corrects the p-values for having tested so many.',
    ),
    LEDGER,
  ],
} satisfies Preset;
