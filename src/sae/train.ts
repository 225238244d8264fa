/** A whole training run. Its batches and revivals depend on the step alone, so a resumed run ends as an unbroken one. */

import { mean, range } from 'd3';
import { InputError } from '../base/errors.ts';
import { pause } from '../base/waiting.ts';
import type { Processor } from '../compute/processor.ts';
import { createRng } from '../stats/random.ts';
import { openSaeTrainer } from './open.ts';
import { reviveDead } from './revive.ts';
import { inOriginalUnits, standardise } from './standardise.ts';
import { randomWeights, rowOf, startingState } from './state.ts';
import type { Sae, SaeTensors, StepReport, TrainerShape, TrainerState } from './types.ts';

/** Dead features are restarted at these shares of the run, which leaves the last of them time to settle. */
const REVIVALS = [1 / 8, 2 / 8, 3 / 8, 4 / 8, 5 / 8];
/** The inference threshold is the mean cutoff over this last share of the steps so far. */
const THRESHOLD_SHARE = 0.02;
const REPORT_MS = 200;
const CHECKPOINT_MS = 60_000;

export interface TrainingPlan extends Omit<TrainerShape, 'width'> {
  steps: number;
  seed: number;
}

export interface TrainingLog {
  /** One for each step taken. A loss is the batch's FVU. */
  reports: StepReport[];
  revivals: { step: number; features: number }[];
}

export interface TrainingCheckpoint extends TrainingLog {
  state: TrainerState;
}

export interface TrainingOptions {
  signal?: AbortSignal;
  onProgress?(log: TrainingLog): void;
  /** Called every minute, and when the run is cancelled. */
  onCheckpoint?(checkpoint: TrainingCheckpoint): Promise<void>;
  /** A checkpoint of the same rows and plan. */
  resume?: TrainingCheckpoint;
}

/** Drawn afresh at each step. Shuffled passes have less noise, and linger on a memorising plateau when rows are few. */
function batchAt(step: number, rows: number, { batch, seed }: TrainingPlan): Uint32Array {
  const rng = createRng(seed, 'sae-batch', step);
  return Uint32Array.from({ length: batch }, () => rng.integer(rows));
}

function withThreshold({ width, features }: TrainerShape, weights: SaeTensors, reports: readonly StepReport[]): Sae {
  const recent = reports.slice(-Math.ceil(THRESHOLD_SHARE * reports.length));
  const threshold = new Float32Array(features).fill(mean(recent, (report) => report.cutoff) ?? 0);
  return { ...weights, width, features, threshold };
}

export async function trainSae(
  processor: Processor,
  rows: readonly Float32Array[],
  plan: TrainingPlan,
  { signal, onProgress, onCheckpoint, resume }: TrainingOptions = {},
): Promise<TrainingLog & { sae: Sae }> {
  if (rows.length < plan.batch) {
    throw new InputError(`A batch takes ${plan.batch} activations, but there are only ${rows.length} to train on.`);
  }
  const standard = standardise(rows);
  const shape = { ...plan, width: standard.width };
  const log: TrainingLog = { reports: [...(resume?.reports ?? [])], revivals: [...(resume?.revivals ?? [])] };
  // A feature is only called dead after as many draws as there are rows.
  const canTell = REVIVALS[0] * plan.steps * plan.batch >= rows.length;
  const revivalSteps = canTell ? REVIVALS.map((share) => Math.ceil(share * plan.steps)) : [];
  const trainer = await openSaeTrainer(processor, shape, standard.data);

  async function revive(): Promise<void> {
    const state = await trainer.read();
    const drawn = createRng(plan.seed, 'sae-revival', state.step).shuffled(range(rows.length));
    const sample = drawn.slice(0, Math.max(plan.batch, plan.features)).map((i) => rowOf(standard.data, i, shape.width));
    const features = await reviveDead(processor, state, withThreshold(shape, state.weights, log.reports), sample);
    log.revivals.push({ step: state.step, features });
    trainer.write({ ...state, fired: new Uint32Array(plan.features) });
  }

  /** Takes up to `most` steps, and gives the number that would fill the time between two reports. */
  async function advance(most: number): Promise<number> {
    const from = log.reports.length;
    const to = Math.min(from + most, revivalSteps.find((step) => step > from) ?? plan.steps);
    const started = performance.now();
    log.reports.push(...(await trainer.step(range(from, to).map((step) => batchAt(step, rows.length, plan)))));
    const fitting = Math.floor((REPORT_MS * (to - from)) / (performance.now() - started));
    if (!Number.isFinite(log.reports[to - 1].loss)) {
      throw new InputError(`Training diverged by step ${to}. Lower the learning rate.`);
    }
    if (revivalSteps.includes(to)) await revive();
    return Math.max(1, Math.min(fitting, 2 * most, 256));
  }

  try {
    const rng = createRng(plan.seed, 'sae-weights');
    trainer.write(resume?.state ?? startingState(shape, randomWeights(shape, rows[0].length, rng)));
    let stride = 1;
    let saved = performance.now();
    while (log.reports.length < plan.steps) {
      if (signal?.aborted || performance.now() - saved > CHECKPOINT_MS) {
        await onCheckpoint?.({ ...log, state: await trainer.read() });
        signal?.throwIfAborted();
        saved = performance.now();
      }
      stride = await advance(stride);
      onProgress?.(log);
      // Lets a worker hear Cancel.
      await pause(0);
    }
    const { weights } = await trainer.read();
    return { ...log, sae: inOriginalUnits(withThreshold(shape, weights, log.reports), standard) };
  } finally {
    await trainer.close();
  }
}
