import type * as ort from 'onnxruntime-common';

export const BACKENDS = ['webgpu', 'cpu'] as const;
export type BackendName = (typeof BACKENDS)[number];

/** `onnxruntime-web` in the tab, `onnxruntime-node` in the CLI. */
export type OnnxRuntime = Pick<typeof ort, 'InferenceSession' | 'Tensor'>;

/** What a host lends to compute with. Code below the hosts never looks for a GPU or imports a runtime itself. */
export type Processor =
  | { backend: 'webgpu'; gpu: GPU }
  | {
      backend: 'cpu';
      onnx: OnnxRuntime;
      platform: 'wasm' | 'native';
      /** 1 by default. */
      threads?: number;
      /** The most bytes that the runtime can hold. */
      memory?: number;
    };
