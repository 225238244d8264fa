import { range } from 'd3';
import { Commands } from '../../compute/gpu/commands.ts';
import type { Device } from '../../compute/gpu/device.ts';
import { floatBits } from '../../compute/gpu/kernel.ts';
import { adamStep } from '../adam.ts';
import { rowOf, tensorLengths } from '../state.ts';
import {
  type SaeTensors,
  type SaeTrainer,
  STATE_PARTS,
  type StepReport,
  TENSORS,
  type TrainerShape,
} from '../types.ts';
import { createBuffers, HISTORY_STEPS, type TensorBuffers } from './buffers.ts';
import { stepDispatches } from './step.ts';

/** The trainer takes over the device, and closes it. */
export async function openGpuTrainer(device: Device, shape: TrainerShape, data: Float32Array): Promise<SaeTrainer> {
  const { width } = shape;
  const buffers = createBuffers(device, shape, data);
  const commands = await Commands.bind(device, stepDispatches(device, shape, buffers));
  let stepsTaken = 0;

  async function takeSteps(batches: readonly Uint32Array[]): Promise<StepReport[]> {
    for (const [slot, batch] of batches.entries()) {
      const { rate, epsilon } = adamStep(shape.learningRate, ++stepsTaken);
      device.write(buffers.step, new Uint32Array([slot, floatBits(rate), floatBits(epsilon), ...batch]));
      commands.submit();
    }
    const history = new Float32Array(await device.read(buffers.history));
    return batches.map((_, slot) => {
      const record = rowOf(history, slot, width + 1);
      // Not d3's sum, which would pass over a NaN.
      const squares = record.subarray(0, width).reduce((total, column) => total + column, 0);
      return { loss: squares / (shape.batch * width), cutoff: record[width] };
    });
  }

  async function readTensors(tensors: TensorBuffers): Promise<SaeTensors> {
    const values = {} as SaeTensors;
    for (const name of TENSORS) {
      values[name] = new Float32Array(await device.read(tensors[name], 4 * tensorLengths(shape)[name]));
    }
    return values;
  }

  return {
    async step(batches) {
      const reports: StepReport[] = [];
      for (const start of range(0, batches.length, HISTORY_STEPS)) {
        reports.push(...(await takeSteps(batches.slice(start, start + HISTORY_STEPS))));
      }
      return reports;
    },
    read: async () => ({
      step: stepsTaken,
      weights: await readTensors(buffers.weights),
      momentum: await readTensors(buffers.momentum),
      variance: await readTensors(buffers.variance),
      fired: new Uint32Array(await device.read(buffers.fired, 4 * shape.features)),
    }),
    write(state) {
      stepsTaken = state.step;
      device.write(buffers.fired, state.fired);
      for (const part of STATE_PARTS) {
        for (const name of TENSORS) device.write(buffers[part][name], state[part][name]);
      }
    },
    close: async () => device.close(),
  };
}
