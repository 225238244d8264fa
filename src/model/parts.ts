import type { ModelFile } from './source.ts';
import type { ModelSpec, Weights } from './types.ts';

/** A tokenizer as its files describe it. */
export interface TokenizerParts {
  /** In the form of tokenizer.json; absent if the checkpoint has none. */
  definition?: TokenizerDefinition;
  template?: string;
  /** What a template may name: `bos_token`, `eos_token` and the like. */
  specialTokens: Record<string, string>;
  /** Whether to supply a BOS that the template leaves out, as llama.cpp does and Transformers does not. */
  suppliesBos: boolean;
}

export interface TokenizerDefinition {
  added_tokens: { id: number; content: string; special?: boolean }[];
  pre_tokenizer?: unknown;
  [part: string]: unknown;
}

/** What the reader of each file format gives. */
export interface ModelParts {
  spec: ModelSpec;
  weights: Weights;
  stopTokens: number[];
  tokenizer: TokenizerParts;
  /** The files that decide the model's behaviour. */
  files: ModelFile[];
}
