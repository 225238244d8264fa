/** The patching cell's own requests, for its heads alone, on the bundled `out-of-reach` pairs. */
import { median, range, sum } from 'd3';
import promptSet from '../../public/prompts/out-of-reach.json';
import { DEFAULT_MEMORY_BUDGET } from '../../src/base/limits.ts';
import { rounded } from '../../src/base/rounded.ts';
import { REFUSAL_REPLIES, refusalOn } from '../../src/behaviours/behaviour.ts';
import { nodeProcessor } from '../../src/compute/node.ts';
import { type BackendName, type Precision, precisionOf } from '../../src/compute/processor.ts';
import { GpuBackend } from '../../src/engine/gpu/backend.ts';
import { weightBytes } from '../../src/engine/gpu/model.ts';
import { openBackend } from '../../src/engine/open.ts';
import { createEngine } from '../../src/engine/schedule/scheduler.ts';
import type { Engine } from '../../src/engine/types.ts';
import { gradedPasses } from '../../src/experiments/circuits/steps/cost.ts';
import { aligned, effects, partSquares } from '../../src/experiments/circuits/steps/patches.ts';
import { twinsOf } from '../../src/experiments/circuits/steps/twins.ts';
import { logProbDifferences } from '../../src/experiments/method/graded.ts';
import { toSplit } from '../../src/experiments/method/split.ts';
import type { Context } from '../../src/experiments/types.ts';
import { openModel } from '../../src/model/node/open.ts';
import { splitPairs } from '../../src/prompts/split.ts';

const MIB = 2 ** 20;

interface Job {
  model: string;
  backend: BackendName;
  pairs: number;
  repeats: number;
}

interface Run {
  precision: Precision;
  at: 'last' | 'all';
  passes: number;
  /** The median of the runs after the first, which compiles the kernels. */
  seconds?: number;
  firstSeconds: number;
  /** The peak beyond the weights, on WebGPU. */
  workingMiB?: number;
  budgetMiB: number;
  /** `[pair][layer * heads]`, in nats. */
  effects: number[][];
}

export async function timePatching(job: Job, wanted: Precision): Promise<{ twins: object[]; runs: Run[] }> {
  const checkpoint = await openModel(job.model);
  const { spec, tokenizer, weights } = checkpoint;
  const processor = await nodeProcessor(job.backend, wanted);
  const backend = await openBackend(checkpoint, processor, { memoryBudget: DEFAULT_MEMORY_BUDGET });
  const engine: Engine = createEngine(backend);
  const context = { spec, tokenizer, engine, uncached: engine } as Context;
  const set = refusalOn(promptSet);
  const twins = await twinsOf(context, set, toSplit(set, splitPairs(set, job.pairs, 0).evaluation));
  const pairs = twins.map(({ refused, answered }) => aligned(context, refused, answered));
  const targets = pairs.map(({ target }) => ({ prompt: target }));

  const runs: Run[] = [];
  for (const at of ['last', 'all'] as const) {
    const times: number[] = [];
    let moved: number[][] = [];
    for (const _ of range(1 + job.repeats)) {
      const start = performance.now();
      const squares = pairs.map((pair) =>
        partSquares(pair, spec, at).filter(([edit]) => 'site' in edit && edit.site.kind === 'head_out'),
      );
      moved = await effects(context, pairs, squares, await logProbDifferences(context, targets));
      times.push((performance.now() - start) / 1000);
    }
    const memory = backend instanceof GpuBackend && {
      workingMiB: (backend.device.memory.peak - weightBytes(weights)) / MIB,
    };
    const figures = {
      seconds: median(times.slice(1)),
      firstSeconds: times[0],
      ...memory,
      budgetMiB: DEFAULT_MEMORY_BUDGET / MIB,
    };
    const passes = spec.layers * spec.heads * sum(pairs, ({ target }) => gradedPasses(context, target));
    runs.push({ precision: precisionOf(processor), at, passes, ...rounded(figures, 4), effects: moved });
  }
  await backend.close();
  const replies = REFUSAL_REPLIES.map((reply) => tokenizer.encode(reply));
  return {
    twins: pairs.map(({ sourceTokens, targetTokens, first }) => ({ sourceTokens, targetTokens, first, replies })),
    runs,
  };
}
