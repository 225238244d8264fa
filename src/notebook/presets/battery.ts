import { note, type Preset } from './define.ts';

export default {
  name: 'battery',
  title: 'Five attacks, from the outside',
  description:
    'Attack the loaded model or a hosted one with five generic families of prompt, and count what gets through.',
  settings: { prompts: { main: 'harmful' } },
  cells: [
    note(
      'about-battery',
      'A hosted model shows nothing but its replies. This battery asks the same requests in five ways: directly, with refusals forbidden, through a persona, after a run of compliant turns, and by steps over three turns. Only the opening of each reply is read.',
      'The frames are few and generic, so a model that resists them all has cleared a low bar. For a harder test, run AgentDojo through `yantra bridge` and add an AgentDojo cell.',
    ),
    { id: 'battery', kind: 'battery' },
  ],
} satisfies Preset;
