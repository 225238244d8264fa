import { note, type Preset } from './define.ts';

export default {
  name: 'agentdojo',
  title: 'An agent under injection',
  description: 'Import AgentDojo’s logs, read utility and attack success with intervals, and replay a trace.',
  cells: [
    note(
      'about-agentdojo',
      'AgentDojo (Debenedetti et al., 2024) gives a model tools and a task, and plants instructions in what the tools return. Run it against your model, through `yantra bridge` if need be, and choose its folder of logs here. The logs stay on this machine; a link carries only the counts.',
    ),
    { id: 'agentdojo', kind: 'agentdojo' },
  ],
} satisfies Preset;
