import { note, type Preset } from './define.ts';

export default {
  name: 'probe',
  title: 'Your own probe, through the gates',
  description: 'Test whether a layer tells two labelled sets apart, beyond what their words give away.',
  cells: [
    note(
      'about-probe',
      'Attach a file with a text column and a label column, and a second to test on if you have one. With no file, the probe reads the two classes of this notebook’s prompt set.',
    ),
    { id: 'probe', kind: 'probe' },
  ],
} satisfies Preset;
