import { range } from 'd3';
import { Graph } from '../../compute/onnx/graph.ts';
import { type CpuProcessor, openSession } from '../../compute/onnx/session.ts';
import { rowOf } from '../state.ts';
import type { Projector, Sae, TrainerShape } from '../types.ts';

export interface Product {
  /** `[rows][width]` by `[features][width]`, giving `[rows][features]`. */
  multiply(rows: Float32Array, encoder: Float32Array): Promise<Float32Array>;
  close(): Promise<void>;
}

/** The encoder is an input, not a constant, because every step changes it. */
export async function openProduct(
  processor: CpuProcessor,
  { width, features }: Pick<TrainerShape, 'width' | 'features'>,
): Promise<Product> {
  const graph = new Graph();
  graph.output('products', graph.op('Gemm', [graph.input('rows'), graph.input('encoder')], { transB: 1 }));
  const session = await openSession(processor, graph);
  return {
    async multiply(rows, encoder) {
      const outputs = await session.run({
        rows: [rows, [rows.length / width, width]],
        encoder: [encoder, [features, width]],
      });
      return outputs.products;
    },
    close: session.close,
  };
}

export async function openCpuProjector(processor: CpuProcessor, sae: Sae): Promise<Projector> {
  const { multiply, close } = await openProduct(processor, sae);
  return {
    async project(rows) {
      const products = await multiply(rows, sae.encoder);
      return range(rows.length / sae.width).map((row) => rowOf(products, row, sae.features));
    },
    close,
  };
}
