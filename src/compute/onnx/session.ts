import type { Processor } from '../processor.ts';
import { elementType, encodeGraph } from './encode.ts';
import type { Graph, TensorData } from './graph.ts';

export type CpuProcessor = Extract<Processor, { backend: 'cpu' }>;

export type Feed = readonly [data: TensorData, shape: readonly number[]];

export interface Session {
  /** Gives the data of the `wanted` outputs, by default all. Say `run<{ ids: BigInt64Array }>` where it is not f32. */
  run<Outputs = Record<string, Float32Array>>(
    feeds: Record<string, Feed>,
    wanted?: readonly string[],
  ): Promise<Outputs>;
  close(): Promise<void>;
}

/**
 * The runtime keeps its own packed copy of the constants, so the graph can be dropped.
 * With `arena`, the session keeps its working memory from run to run.
 */
export async function openSession(
  { onnx, threads = 1 }: CpuProcessor,
  graph: Graph,
  { arena = false } = {},
): Promise<Session> {
  const { file, externalData } = encodeGraph(graph);
  const session = await onnx.InferenceSession.create(file, {
    externalData,
    executionProviders: ['cpu'],
    graphOptimizationLevel: 'disabled',
    logSeverityLevel: 3,
    intraOpNumThreads: threads,
    enableCpuMemArena: arena,
    enableMemPattern: false,
    // A model is a hundred sessions, each with its own threads, which must not spin while the next one works.
    extra: { session: { intra_op: { allow_spinning: '0' } } },
  });
  return {
    async run<Outputs>(feeds: Record<string, Feed>, wanted = session.outputNames): Promise<Outputs> {
      const inputs = Object.entries(feeds).map(([name, [data, shape]]) => [
        name,
        new onnx.Tensor(elementType(data), data, shape),
      ]);
      const outputs = await session.run(Object.fromEntries(inputs), wanted);
      return Object.fromEntries(Object.entries(outputs).map(([name, tensor]) => [name, tensor.data])) as Outputs;
    },
    close: () => session.release(),
  };
}
