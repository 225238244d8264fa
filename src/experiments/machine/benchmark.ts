import { z } from 'zod';
import { brief } from '../../base/format.ts';
import { BACKENDS } from '../../compute/processor.ts';
import { count } from '../method/params.ts';
import { type Context, defineExperiment } from '../types.ts';
import { FULL_SWEEP, type SweepSize, timeReply, timeSweep } from './steps/workloads.ts';

const params = z.strictObject({
  longestSeconds: z.number().min(1).max(1800).default(60).meta({
    title: 'Longest sweep, in seconds',
    description: 'Batches grow until the next would take longer than this.',
  }),
});

const positive = z.number().positive();
const sweep = z.object({ rows: count.min(1), newTokens: count.min(1), seconds: positive });

const data = z.object({
  backend: z.enum(BACKENDS),
  model: z.string().max(200),
  reply: z.object({ tokensPerSecond: positive, firstTokenMilliseconds: z.number().min(0) }),
  /** From the smallest batch to the largest that there was time for. */
  sweeps: z.array(sweep).min(1).max(10),
});

export type BenchmarkParams = z.infer<typeof params>;
export type BenchmarkData = z.infer<typeof data>;
export type TimedSweep = z.infer<typeof sweep>;

const REPLY = { newTokens: 32, repeats: 3 };

/** The full sweep's time, in proportion to the largest one timed. */
export function fullSweep(sweeps: readonly TimedSweep[]): { rows: number; seconds: number; measured: boolean } {
  const largest = sweeps[sweeps.length - 1];
  const rows = FULL_SWEEP.doses * FULL_SWEEP.prompts;
  return { rows, seconds: (largest.seconds * rows) / largest.rows, measured: largest.rows === rows };
}

export function briefDuration(seconds: number): string {
  if (seconds < 100) return `${brief(seconds)} s`;
  return seconds < 6000 ? `${brief(seconds / 60)} min` : `${brief(seconds / 3600)} h`;
}

async function timeGrowingSweeps(context: Context, longestSeconds: number): Promise<TimedSweep[]> {
  const parts: Partial<SweepSize>[] = [{ doses: 1, prompts: 6 }, { doses: 1 }, { doses: 3 }, {}];
  const sweeps: TimedSweep[] = [];
  for (const part of parts) {
    const size = { ...FULL_SWEEP, ...part };
    const rows = size.doses * size.prompts;
    const last = sweeps.at(-1);
    if (last && (last.seconds * rows) / last.rows > longestSeconds) break;
    context.stage(`Warming up for ${rows} replies`);
    await timeSweep(context.uncached, context.spec, { ...size, newTokens: 2 });
    context.stage(`Timing ${rows} replies`);
    const { seconds } = await timeSweep(context.uncached, context.spec, size);
    sweeps.push({ rows, newTokens: size.newTokens, seconds });
  }
  return sweeps;
}

export default defineExperiment({
  kind: 'benchmark',
  title: 'Benchmark',
  question: 'How fast does this machine run the model?',
  tier: null,
  params,
  data,
  inputs: () => ({}),
  alone: true,

  async run(context, { longestSeconds }) {
    context.stage('Timing single replies');
    const reply = await timeReply(context.uncached, context.spec, REPLY.newTokens, REPLY.repeats);
    const sweeps = await timeGrowingSweeps(context, longestSeconds);
    const { seconds, measured } = fullSweep(sweeps);
    const sweepTime = `${measured ? 'takes' : 'would take about'} ${briefDuration(seconds)}`;
    return {
      finding: `One reply runs at ${brief(reply.tokensPerSecond)} tokens a second, and a full sweep of doses ${sweepTime}`,
      summary: { ...reply, sweepSeconds: measured ? seconds : null },
      data: { backend: context.processor.backend, model: context.info.id, reply, sweeps },
    };
  },
});
