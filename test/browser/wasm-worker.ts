/** Answers requests with the `cpu` back end, as the lab's worker would. With none, it describes the model. */
import { browserProcessor, detectWebGpu } from '../../src/compute/browser.ts';
import { openEngine } from '../../src/engine/open.ts';
import { openBrowserModel } from '../../src/model/browser/open.ts';

async function answer({ files, input }) {
  const processor = await browserProcessor('cpu');
  const checkpoint = await openBrowserModel(files);
  if (!input) return checkpoint.info;
  const engine = await openEngine(checkpoint, processor);
  const replies = await engine.run(input);

  // A message sent in the middle of a long run must be heard.
  const controller = new AbortController();
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => controller.abort();
  const options = { signal: controller.signal, onToken: () => port2.postMessage('cancel') };
  const long = Array.from({ length: 100 }, (_, token) => ({ tokens: [token], generate: 60, stop: false }));
  const ending = await engine.run(long, options).catch(({ name }) => name);
  return { replies, ending, threads: processor.threads, webGpu: await detectWebGpu() };
}

self.onmessage = ({ data }) =>
  answer(data).then(
    (result) => postMessage({ result }),
    (error) => postMessage({ error: String(error) }),
  );
