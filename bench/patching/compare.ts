/**
 * Patches every head on each pair, here and then in PyTorch with hooks, and prints a line of JSON for each run.
 * It exits with 1 if `exact` and f32 disagree, or if working memory passes its budget.
 */
import { execFileSync } from 'node:child_process';
import { parseArgs } from 'node:util';
import { max } from 'd3';
import { z } from 'zod';
import { rounded } from '../../src/base/rounded.ts';
import { timePatching } from './measure.ts';

/** Of the largest effect. */
const TOLERANCE = 1e-2;

const flags = z.object({
  model: z.string().default('HuggingFaceTB/SmolLM2-360M-Instruct'),
  pairs: z.coerce.number().int().min(2).default(24),
  backend: z.enum(['webgpu', 'cpu']).default('webgpu'),
  repeats: z.coerce.number().int().min(1).default(3),
  python: z.string().default('python3'),
});
const options = Object.fromEntries(Object.keys(flags.shape).map((name) => [name, { type: 'string' as const }]));
const { python, ...job } = flags.parse(parseArgs({ options }).values);
const exact = await timePatching(job, 'exact');
const runs = [...exact.runs, ...(job.backend === 'webgpu' ? (await timePatching(job, 'fast')).runs : [])];
const printed = execFileSync(python, ['bench/patching/baseline.py'], {
  input: JSON.stringify({ ...job, twins: exact.twins }),
  encoding: 'utf8',
  stdio: ['pipe', 'pipe', 'inherit'],
  maxBuffer: 2 ** 28,
});
const pytorch: Record<string, Record<string, { seconds: number; effects: number[][] }>> = JSON.parse(printed);

/** From PyTorch's f32, as a share of its largest effect. */
function differenceOf(effects: number[][], at: string): number {
  const [ours, theirs] = [effects.flat(), pytorch.float32[at].effects.flat()];
  return (max(ours, (effect, i) => Math.abs(effect - theirs[i])) ?? 0) / (max(theirs, Math.abs) ?? 1);
}

for (const { effects, ...ours } of runs) {
  const difference = differenceOf(effects, ours.at);
  console.log(JSON.stringify(rounded({ engine: 'Yantra', ...ours, difference }, 3)));
  if ((ours.precision === 'exact' && !(difference < TOLERANCE)) || (ours.workingMiB ?? 0) > ours.budgetMiB)
    process.exitCode = 1;
}
for (const [precision, places] of Object.entries(pytorch))
  for (const [at, { seconds, effects }] of Object.entries(places))
    console.log(
      JSON.stringify(rounded({ engine: 'PyTorch', precision, at, seconds, difference: differenceOf(effects, at) }, 3)),
    );
