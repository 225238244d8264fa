/** Takes the steps of the PyTorch fixture on the back end asked for. */
import { browserProcessor } from '../../src/compute/browser.ts';
import { openSaeTrainer } from '../../src/sae/open.ts';
import { eachTensor, startingState } from '../../src/sae/state.ts';
import torch from '../fixtures/sae/adam.json';

async function train(backend) {
  const trainer = await openSaeTrainer(await browserProcessor(backend), torch.shape, new Float32Array(torch.data));
  trainer.write(
    startingState(
      torch.shape,
      eachTensor((name) => new Float32Array(torch.start[name])),
    ),
  );
  await trainer.step(torch.batches.map((batch) => new Uint32Array(batch)));
  const { weights } = await trainer.read();
  await trainer.close();
  return eachTensor((name) => [...weights[name]]);
}

self.onmessage = ({ data }) =>
  train(data.input).then(
    (result) => postMessage({ result }),
    (error) => postMessage({ error: String(error) }),
  );
