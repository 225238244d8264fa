/** The WebGPU back end. This file holds its life cycle and its recovery from faults; passes.ts and head.ts compute. */

import { max, sum } from 'd3';
import pLimit from 'p-limit';
import { InputError } from '../../base/errors.ts';
import { DEFAULT_MEMORY_BUDGET } from '../../base/limits.ts';
import { pause } from '../../base/waiting.ts';
import { Arena } from '../../compute/gpu/arena.ts';
import { Device, DeviceLost, type DeviceOptions, OutOfMemory, SUBMIT_SECONDS } from '../../compute/gpu/device.ts';
import { prepareTuning } from '../../compute/gpu/tune.ts';
import type { ModelSpec, Weights } from '../../model/types.ts';
import { countParameters } from '../../model/weights.ts';
import { type Backend, type Capacity, Interrupted, type Sequence, type Wave } from '../backend.ts';
import { concatenate, splitRows } from '../batches.ts';
import type { EngineOptions, LensRead } from '../types.ts';
import { SpareCache } from './cache.ts';
import { readLens } from './head.ts';
import { type DeviceModel, placeModel, weightBytes } from './model.ts';
import { decode, precompile, prefill, type WaveState } from './passes.ts';
import { allocateTables } from './tables.ts';
import { allocateWorkspace, slotBytes, type Workspace } from './workspace.ts';

export type GpuOptions = EngineOptions & DeviceOptions;

/** Each shortage halves the memory in use. After this many with no work done, the work cannot fit. */
const MOST_SHORTAGES = 6;
const MOST_LOSSES = 3;
/** Each rebuild in a row waits this much longer than the last: a driver that is restarting offers no adapter. */
const RESTART_MS = 1000;
/** Between readbacks: long enough to hide a round trip, short enough for Cancel and for text to flow. */
const DECODE_SECONDS = 0.15;
const MOST_STEPS = 32;

/** A loss may have been the watchdog's doing, so each shortens submits and passes, down to these. */
const SHORTEST_SUBMIT_SECONDS = SUBMIT_SECONDS / 16;
const LEAST_BUDGET_AFTER_LOSS = DEFAULT_MEMORY_BUDGET / 4;
/** Below this many bytes of weights, tiles make no difference worth a timing. */
const LEAST_TUNED_BYTES = 64 * 2 ** 20;

/** WebGPU does not tell a GPU's memory, but that grows with its speed: allow a GiB for this many FLOP a second. */
const SPEED_A_GIB = { f32: 4e12, f16: 6e12, matrices: 12e12 };

/** To read one number of a residual out and send it back. */
const MOVE_SECONDS = 1e-8;

/** 1, 2, 4 or 8: how many times a laptop's memory, and a laptop's tokens in a pass, suit this GPU. */
function statureOf({ speed, arithmetic }: Device): number {
  return 2 ** Math.min(3, Math.max(0, Math.floor(Math.log2(speed / SPEED_A_GIB[arithmetic]))));
}

function megabytes(bytes: number): string {
  return `${(bytes / 1e6).toLocaleString('en', { maximumSignificantDigits: 3 })} MB`;
}

export class GpuBackend implements Backend {
  private readonly flopAToken: number;
  private model?: DeviceModel;
  private workspace?: Workspace;
  private readonly spareCache = new SpareCache();
  /** What was asked for or suits the adapter, and what faults have left of it. */
  private wanted?: number;
  private budget = Number.POSITIVE_INFINITY;
  private submitSeconds = SUBMIT_SECONDS;
  /** By the speed at which the GPU was tuned, since plans should not change from one run to the next. */
  private stature = 1;
  private blocksAMove = 0;
  private closed = false;
  /** Since work last succeeded. */
  private faults = { shortages: 0, losses: 0 };
  /** Calls share one workspace, so they take turns. */
  private readonly inTurn = pLimit(1);

  constructor(
    readonly spec: ModelSpec,
    readonly weights: Weights,
    private readonly gpu: GPU,
    private readonly options: GpuOptions,
  ) {
    this.flopAToken = 2 * countParameters(weights);
  }

  /** Another object after a loss. */
  get device(): Device {
    return this.placed().model.device;
  }

  capacity(): Capacity {
    const { tokens, slots } = this.placed().workspace;
    const steps = (rows: number): number => {
      const seconds = (this.flopAToken * rows) / this.device.speed;
      return Math.max(1, Math.min(MOST_STEPS, Math.floor(DECODE_SECONDS / seconds)));
    };
    return { tokens, slots, steps, scores: true, blocksAMove: this.blocksAMove };
  }

  open(sequences: readonly Sequence[]): Promise<Wave> {
    const slots = max(sequences, ({ own }) => own.start + own.length) || 1;
    const cacheBytes = slotBytes(this.placed().model) * slots;
    return this.guarded(cacheBytes, async (model, { slots: most }) => {
      const cache = await this.spareCache.take(model, slots, most);
      const arena = new Arena(model.device);
      const close = (): void => {
        arena.free();
        this.spareCache.keep(cache, this.model === model && !this.closed ? this.placed().workspace.slots : 0);
      };
      try {
        const tables = allocateTables(arena, model, cache, sequences);
        const inWave = <T>(tokens: number, work: (state: WaveState) => Promise<T>): Promise<T> =>
          this.computed(cacheBytes, (current, workspace) => {
            if (current !== model || tokens > workspace.tokens)
              throw new Interrupted('The GPU recovered from a fault.');
            return work({ model, workspace, tables });
          });
        return {
          prefill: (pass) =>
            inWave(
              sum(pass.spans, ({ tokens }) => tokens.length),
              (state) => prefill(state, pass),
            ),
          decode: (rows, steps) => inWave(rows.length, (state) => decode(state, rows, steps)),
          close,
        };
      } catch (error) {
        close();
        throw error;
      }
    });
  }

  lens(residuals: Float32Array, read: LensRead): Promise<Float32Array> {
    return this.computed(0, (model, workspace) => readLens(model, workspace, residuals, read));
  }

  divergence(residuals: Float32Array, reference: Float32Array): Promise<Float32Array> {
    const references = splitRows(reference, this.spec.width);
    const pairs = splitRows(residuals, this.spec.width).flatMap((row, index) => [row, references[index]]);
    return this.computed(0, (model, workspace) =>
      readLens(model, workspace, concatenate(pairs), { kind: 'divergence' }),
    );
  }

  close(): Promise<void> {
    this.closed = true;
    this.spareCache.free();
    return this.inTurn(() => this.model?.device.close());
  }

  /** Opens a device and puts the model on it. */
  async place(options: GpuOptions): Promise<void> {
    const device = await Device.open(this.gpu, { submitSeconds: this.submitSeconds, ...options });
    try {
      const worthTuning = !device.software && weightBytes(this.weights) >= LEAST_TUNED_BYTES;
      const [tune, model] = await Promise.all([
        worthTuning && prepareTuning(device, options.tunings),
        placeModel(device, this.spec, this.weights, options),
      ]);
      if (tune) {
        await tune();
        const blockSeconds = this.flopAToken / this.spec.layers / device.speed;
        this.blocksAMove = (MOVE_SECONDS * this.spec.width) / blockSeconds;
      }
      this.stature = this.model ? 1 : statureOf(device);
      this.wanted ??= options.memoryBudget ?? DEFAULT_MEMORY_BUDGET * this.stature;
      this.budget = Math.min(this.budget, this.wanted);
      this.model = model;
      await this.allocate(model);
      if (worthTuning) precompile(model, this.placed().workspace);
    } catch (error) {
      const reached = Math.min(device.memory.held, weightBytes(this.weights));
      device.close();
      if (!(error instanceof OutOfMemory)) throw error;
      throw new InputError(
        `This model does not fit on the GPU: its weights take ${megabytes(weightBytes(this.weights))}, and memory ran ` +
          `out within the first ${megabytes(reached)}. Choose a smaller model, or 8-bit weights.`,
      );
    }
  }

  private placed(): { model: DeviceModel; workspace: Workspace } {
    const { model, workspace } = this;
    if (!model || !workspace) throw new Error('The model is not on the GPU.');
    return { model, workspace };
  }

  /** Makes a workspace for the budget, or for as much of it as the GPU has. */
  private async allocate(model: DeviceModel): Promise<void> {
    for (let shortages = 0; ; shortages++) {
      this.spareCache.free();
      this.workspace?.arena.free();
      this.workspace = allocateWorkspace(model, this.budget, this.stature);
      try {
        return await model.device.finish();
      } catch (error) {
        if (!(error instanceof OutOfMemory) || shortages === MOST_SHORTAGES) throw error;
        this.budget = Math.min(this.budget / 2, 2 * this.workspace.arena.bytes);
      }
    }
  }

  private async computed<T>(
    cacheBytes: number,
    work: (model: DeviceModel, workspace: Workspace) => Promise<T>,
  ): Promise<T> {
    const result = await this.guarded(cacheBytes, work);
    this.faults = { shortages: 0, losses: 0 };
    return result;
  }

  private guarded<T>(cacheBytes: number, work: (model: DeviceModel, workspace: Workspace) => Promise<T>): Promise<T> {
    return this.inTurn(async () => {
      if (this.closed) throw new Error('The engine is closed.');
      const { model, workspace } = this.placed();
      try {
        return await work(model, workspace);
      } catch (error) {
        if (error instanceof DeviceLost) await this.rebuild(error);
        else if (error instanceof OutOfMemory) await this.shrink(workspace.arena.bytes + cacheBytes);
        else throw error;
        throw new Interrupted(error.message);
      }
    });
  }

  private async rebuild(loss: DeviceLost): Promise<void> {
    let cause: Error = loss;
    this.submitSeconds = Math.max(this.submitSeconds / 4, SHORTEST_SUBMIT_SECONDS);
    this.budget = Math.max(this.budget / 2, Math.min(this.budget, LEAST_BUDGET_AFTER_LOSS));
    while (this.faults.losses < MOST_LOSSES) {
      this.device.close();
      await pause(RESTART_MS * this.faults.losses++);
      try {
        // The signal and the progress belonged to the first load.
        return await this.place({ ...this.options, signal: undefined, onLoad: undefined });
      } catch (error) {
        if (!(error instanceof DeviceLost || error instanceof InputError)) throw error;
        cause = error;
      }
    }
    this.faults.losses = 0;
    throw new Error(`The GPU keeps failing; try the cpu back end. ${cause.message}`);
  }

  private async shrink(wantedBytes: number): Promise<void> {
    const hopeless = ++this.faults.shortages > MOST_SHORTAGES;
    this.budget = hopeless ? (this.wanted ?? DEFAULT_MEMORY_BUDGET) : Math.min(this.budget, wantedBytes) / 2;
    await this.allocate(this.placed().model).catch((error) => {
      // A shortage may take the device with it.
      if (!(error instanceof DeviceLost)) throw error;
      return this.rebuild(error);
    });
    if (!hopeless) return;
    this.faults.shortages = 0;
    throw new InputError(
      `The GPU is out of memory: this request needs ${megabytes(wantedBytes)} beside the weights' ` +
        `${megabytes(weightBytes(this.weights))}. Use a shorter prompt or a smaller model.`,
    );
  }
}

export async function openGpuBackend(
  spec: ModelSpec,
  weights: Weights,
  gpu: GPU,
  options: GpuOptions = {},
): Promise<GpuBackend> {
  const backend = new GpuBackend(spec, weights, gpu, options);
  await backend.place(options);
  return backend;
}
