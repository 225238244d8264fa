import type { CpuProcessor } from '../../compute/onnx/session.ts';
import { adamStep } from '../adam.ts';
import { eachTensor } from '../state.ts';
import {
  type SaeTensors,
  type SaeTrainer,
  STATE_PARTS,
  type StepReport,
  TENSORS,
  type TrainerShape,
} from '../types.ts';
import { openProduct } from './product.ts';
import { selectTop } from './select.ts';
import { gather, openWorkspace, reconstruct, update } from './update.ts';

function copyOf(tensors: SaeTensors): SaeTensors {
  return eachTensor((name) => tensors[name].slice());
}

export async function openCpuTrainer(
  processor: CpuProcessor,
  shape: TrainerShape,
  data: Float32Array,
): Promise<SaeTrainer> {
  const space = await openWorkspace(shape);
  const product = await openProduct(processor, shape);
  const fired = new Uint32Array(shape.features);
  let stepsTaken = 0;
  let lastCutoff = 0;

  async function takeStep(batch: Uint32Array): Promise<StepReport> {
    gather(space, data, batch);
    const products = await product.multiply(space.centred, space.weights.encoder);
    const kept = selectTop(products, space.weights.encoderBias, shape.k * shape.batch, lastCutoff);
    const loss = reconstruct(space, kept);
    update(space, kept, adamStep(shape.learningRate, ++stepsTaken));
    for (const feature of kept.features) fired[feature]++;
    lastCutoff = kept.cutoff;
    return { loss, cutoff: kept.cutoff };
  }

  return {
    async step(batches) {
      const reports: StepReport[] = [];
      for (const batch of batches) reports.push(await takeStep(batch));
      return reports;
    },
    read: async () => ({
      step: stepsTaken,
      weights: copyOf(space.weights),
      momentum: copyOf(space.momentum),
      variance: copyOf(space.variance),
      fired: fired.slice(),
    }),
    write(state) {
      stepsTaken = state.step;
      fired.set(state.fired);
      for (const part of STATE_PARTS) {
        for (const name of TENSORS) space[part][name].set(state[part][name]);
      }
    },
    close: product.close,
  };
}
