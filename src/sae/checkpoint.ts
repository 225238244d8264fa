/** An unfinished run as bytes. */
import { readSafetensors, writeSafetensors } from '../model/safetensors.ts';
import { eachTensor } from './state.ts';
import type { TrainingCheckpoint, TrainingLog } from './train.ts';
import { type SaeTensors, STATE_PARTS, TENSORS } from './types.ts';

export function packCheckpoint({ state, ...log }: TrainingCheckpoint): Uint8Array<ArrayBuffer> {
  const tensors = STATE_PARTS.flatMap((part) =>
    TENSORS.map((name) => [`${part}.${name}`, { shape: [state[part][name].length], data: state[part][name] }]),
  );
  return writeSafetensors(Object.fromEntries(tensors), {
    log: JSON.stringify(log),
    fired: JSON.stringify([...state.fired]),
  });
}

export async function unpackCheckpoint(bytes: Uint8Array): Promise<TrainingCheckpoint> {
  const { tensors, metadata } = await readSafetensors(bytes, 'The saved training run');
  const log: TrainingLog = JSON.parse(metadata.log);
  const [weights, momentum, variance] = STATE_PARTS.map(
    (part): SaeTensors => eachTensor((name) => tensors[`${part}.${name}`].data),
  );
  const fired = new Uint32Array(JSON.parse(metadata.fired));
  return { ...log, state: { step: log.reports.length, weights, momentum, variance, fired } };
}
