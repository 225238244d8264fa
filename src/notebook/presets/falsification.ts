import { type CellRecipe, note, type Preset } from './define.ts';

export const FALSIFICATION_CELLS: CellRecipe[] = [
  note(
    'about-gates',
    '## Three gates',
    'A probe can nearly always be made to score well, so a score proves little. Here each one must work on text that it has not seen (*transfer*), beat shuffled labels (*null*), and beat what the words alone give away (*surface*). A claim that fails stays on the page.',
    'The first claim borrows *avasthātraya*, the three states of waking, dreaming and deep sleep. It is a metaphor: the test is only whether three kinds of prompt differ inside the model by more than their wording.',
  ),
  { id: 'regimes', kind: 'avasthatraya' },
  note(
    'about-confabulation',
    'Different prompts have different words. The fairer test keeps the question and changes only the manner of the answer: true, or made up.',
  ),
  { id: 'confabulation', kind: 'avasthatraya', params: { design: 'content-controlled' } },
  note(
    'about-turiya',
    '*Turīya*, the fourth state, is said to lie under the other three. Its testable core is an attractor: a model that keeps rewording its own text should end in one place, wherever it began. The catch is that all of a model’s activations look alike, so the chains must beat unrelated sentences.',
  ),
  { id: 'turiya', kind: 'turiya' },
  note(
    'about-truth',
    'One plainer question is left. Does the model represent whether a statement that it *reads* is true, in a way that carries from one topic to another?',
  ),
  { id: 'truth', kind: 'truth-direction' },
];

export const LEDGER: CellRecipe = { id: 'ledger', kind: 'ledger' };

export default {
  name: 'falsification',
  title: 'Which claims survive the gates?',
  description: 'Put the paper’s most speculative claims through its transfer, null and surface gates.',
  cells: [...FALSIFICATION_CELLS, LEDGER],
} satisfies Preset;
