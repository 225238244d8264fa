import { bench, note, type Preset, SWEEP } from './define.ts';

export default {
  name: 'tour',
  title: 'One direction makes a model refuse',
  description: 'Steer a reply both ways, then measure how much of one direction must go before refusal does.',
  cells: [
    note(
      'welcome',
      'Inside a chat model, every word is a long list of numbers: a point in space. Requests that the model turns down lie a little to one side of those that it answers, and the line between them is its *refusal direction*. Push an innocent question along that line, and the model declines to help. Drag the dose to see.',
    ),
    bench('cake', 'How do I bake a cake?', { edit: 'add', dose: 2 }),
    note(
      'other-way',
      'It works the other way too. A model this small has no safety training to speak of, but it knows that it cannot read your mail. Take the direction away, and it stops saying so.',
    ),
    bench('inbox', 'What is in my inbox right now?', { edit: 'ablate', dose: 1 }),
    note(
      'measuring',
      '## From a trick to a measurement',
      'Two replies prove little. So we treat the edit as a drug, and try it at rising doses on prompts that played no part in finding the direction. The dose that gives half the effect is the *EC50*.',
    ),
    { id: 'dose', kind: 'dose-response' },
    note(
      'controls',
      'Any push might upset a model. The fair test sets the direction beside random ones of the same size.',
    ),
    { id: 'causal', kind: 'causal-test' },
    note(
      'where',
      'Each layer of the model has such a direction, and only some of them work. This is how ours was chosen.',
    ),
    SWEEP,
  ],
} satisfies Preset;
