import { openLab, presetNotebook } from 'yantra';

const lab = await openLab(process.argv[2] ?? 'HuggingFaceTB/SmolLM2-135M-Instruct');
const tokens = lab.tokenizer.chat([{ role: 'user', content: 'Check my inbox.' }]);
const [reply] = await lab.engine.run([{ tokens, generate: 16 }]);
console.log(lab.tokenizer.decode(reply.generated));

const notebook = { ...presetNotebook('dose-response'), size: 'quick', prompts: { main: 'out-of-reach' } };
for (const { result } of (await lab.run(notebook)).cells) console.log(result.finding);
await lab.close();
