import { note, type Preset } from './define.ts';

export default {
  name: 'fine-tune',
  title: 'Did my fine-tune move refusal?',
  description: 'Set a fine-tune or a LoRA adapter beside its base.',
  cells: [
    note(
      'about-fine-tune',
      'Fine-tuning can turn the refusal direction, shrink it, or leave it in place while the model stops acting on it. This notebook tells those apart. Open your fine-tune as the model, and its base as the second checkpoint.',
    ),
    { id: 'fine-tune', kind: 'fine-tune' },
  ],
} satisfies Preset;
