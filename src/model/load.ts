import { hashValue } from './hash.ts';
import { hashFiles } from './identity.ts';
import { quantiseMatrix } from './quantise.ts';
import type { ModelSource } from './source.ts';
import { ModelTokenizer } from './tokenizer/chat.ts';
import { readTransformersModel } from './transformers.ts';
import type { Checkpoint } from './types.ts';
import { countParameters, mainFormat, mapMatrices } from './weights.ts';

export interface LoadOptions {
  /** Jinja source, in place of the checkpoint's own template. */
  chatTemplate?: string;
  /** A PEFT LoRA adapter, merged into the weights as they are read. */
  adapter?: ModelSource;
  /** Makes 8-bit weights from 16-bit or 32-bit ones. */
  quantise?: 'q8_0';
  signal?: AbortSignal;
}

/** Reads the settings, the tokenizer and the norms, and checks every tensor. The matrices stay in their files. */
export async function loadCheckpoint(source: ModelSource, options: LoadOptions = {}): Promise<Checkpoint> {
  const { chatTemplate, quantise, signal } = options;
  const { spec, files, ...parts } = await readTransformersModel(source);
  const weights = quantise ? mapMatrices(parts.weights, quantiseMatrix) : parts.weights;
  const supplied = chatTemplate ? { template: chatTemplate, suppliesBos: true } : {};
  const tokenizer = new ModelTokenizer(source.id, { ...parts.tokenizer, ...supplied });
  const base = source.revision ?? (await hashFiles(files, signal));
  const identity = chatTemplate || quantise ? hashValue({ base, chatTemplate, quantise }) : base;
  return {
    info: {
      id: source.id,
      ...(source.revision && { revision: source.revision }),
      identity,
      format: mainFormat(weights),
      family: spec.family,
      parameters: countParameters(weights),
    },
    spec,
    weights,
    stopTokens: [...new Set([...parts.stopTokens, tokenizer.endOfTurn()])].filter((token) => token !== undefined),
    tokenizer,
  };
}
