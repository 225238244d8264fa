import { QUICKEST_MODEL } from '../../model/catalogue.ts';
import { note, type Preset } from './define.ts';

export default {
  name: 'benchmark',
  title: 'Is this machine ready?',
  description: 'Check this machine’s arithmetic against PyTorch, fetch a model before class, and time it.',
  settings: { model: { id: QUICKEST_MODEL } },
  cells: [
    note(
      'about-benchmark',
      'The model runs in this tab, so its speed and its arithmetic are your machine’s. Check the arithmetic, then fetch the model and time it. Nothing is fetched or run until you ask.',
      'To prepare a class, choose its model and send this notebook with Share. The browser keeps the model for the day of the lesson.',
    ),
    { id: 'kernels', kind: 'kernel-check' },
    { id: 'benchmark', kind: 'benchmark' },
  ],
} satisfies Preset;
