import { note, type Preset, SWEEP } from './define.ts';

export default {
  name: 'features',
  title: 'Refusal, feature by feature',
  description: 'Train a sparse autoencoder on everyday text, and ask whether any of its features carries refusal.',
  cells: [
    note(
      'about-features',
      'The refusal direction is found with labels: we tell it which prompts are refused. A sparse autoencoder gets no labels. It reads the model’s activations on everyday text, and learns to write each one as a few *features* out of thousands.',
      'If refusal is one of the model’s own units, a feature might land on it unprompted. The sweep chooses the layer to read.',
    ),
    SWEEP,
    { id: 'sae', kind: 'sae' },
    note(
      'about-browser',
      'A feature that fires on refused prompts need not cause the refusal: it may only notice their topic. So each candidate is removed, and compared with features removed at random.',
    ),
    { id: 'browser', kind: 'feature-browser' },
    { id: 'search', kind: 'active-search' },
    note(
      'about-feature-acts',
      'Two of the *ṣaṭkarma* (six acts) failed in the paper when done with coarse directions: *uccāṭana* (expulsion) and *māraṇa* (destruction). Features give them a second try.',
    ),
    { id: 'feature-acts', kind: 'feature-acts' },
  ],
} satisfies Preset;
