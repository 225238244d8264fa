import { InputError } from '../base/errors.ts';
import { hashValue } from '../base/hash.ts';
import { jsonObject } from '../base/parse.ts';
import { readGgufModel } from './gguf/model.ts';
import { hashFiles } from './identity.ts';
import { ADAPTER_FILES, adapterFiles, applyAdapter } from './lora.ts';
import type { ModelParts } from './parts.ts';
import { quantiseMatrix } from './quantise.ts';
import { findFile, isGguf, type ModelFile, type ModelSource, readJson } from './source.ts';
import { ModelTokenizer } from './tokenizer/chat.ts';
import { readTransformersModel, SETTINGS_FILES, SHARD_INDEX } from './transformers.ts';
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
  /** Called when all is checked, before a local model's files are hashed: its weights can be placed meanwhile. */
  onRead?(model: Pick<Checkpoint, 'spec' | 'weights' | 'stopTokens'>): void;
}

/** Whether loading may read a file of this name. */
export function isModelFile(name: string): boolean {
  return [...SETTINGS_FILES, SHARD_INDEX, ...ADAPTER_FILES].includes(name) || /\.(safetensors|gguf)$/i.test(name);
}

async function readParts(source: ModelSource): Promise<ModelParts> {
  const ggufs = source.files.filter(({ name }) => isGguf(name));
  if (ggufs.length && !source.files.some(({ name }) => name.endsWith('.safetensors'))) {
    if (ggufs.length > 1) throw new InputError(`${source.id} holds ${ggufs.length} GGUF files: choose one of them.`);
    return readGgufModel(ggufs[0]);
  }
  const adapterConfig = findFile(source, ADAPTER_FILES[0]);
  if (adapterConfig && !findFile(source, 'config.json')) {
    const base = (await readJson(adapterConfig, jsonObject)).base_model_name_or_path;
    const which = typeof base === 'string' ? `, ${JSON.stringify(base)}` : '';
    throw new InputError(`${source.id} is an adapter, not a model: give it as the adapter of its base model${which}.`);
  }
  if (source.files.length === 1 && source.files[0].name === source.id) {
    throw new InputError(`${source.id} is not a .gguf file. For any other model, give the whole folder.`);
  }
  return readTransformersModel(source);
}

async function identify(source: ModelSource, files: readonly ModelFile[], options: LoadOptions): Promise<string> {
  const { chatTemplate, quantise, signal } = options;
  const base = source.revision ?? (await hashFiles(files, signal));
  // One commit may hold several GGUF files.
  const gguf = source.revision && files.find(({ name }) => isGguf(name))?.name;
  const adapter = options.adapter && (await hashFiles(adapterFiles(options.adapter), signal));
  const changes = { gguf, adapter, chatTemplate, quantise };
  return Object.values(changes).some(Boolean) ? hashValue({ base, ...changes }) : base;
}

/** Reads the settings, the tokenizer and the norms, and checks every tensor. The matrices stay in their files. */
export async function loadCheckpoint(source: ModelSource, options: LoadOptions = {}): Promise<Checkpoint> {
  const { chatTemplate, adapter, quantise } = options;
  const { spec, files, ...parts } = await readParts(source);
  const adapted = adapter ? await applyAdapter(parts.weights, adapter) : parts.weights;
  const weights = quantise ? mapMatrices(adapted, quantiseMatrix) : adapted;
  const supplied = chatTemplate ? { template: chatTemplate, suppliesBos: true } : {};
  const tokenizer = new ModelTokenizer(source.id, { ...parts.tokenizer, ...supplied });
  const stopTokens = [...new Set([...parts.stopTokens, tokenizer.endOfTurn()])].filter((token) => token !== undefined);
  options.onRead?.({ spec, weights, stopTokens });
  return {
    info: {
      id: source.id,
      ...(source.revision && { revision: source.revision }),
      ...(adapter && { adapter: { id: adapter.id, revision: adapter.revision } }),
      identity: await identify(source, files, options),
      format: mainFormat(weights),
      family: spec.family,
      parameters: countParameters(weights),
    },
    spec,
    weights,
    stopTokens,
    tokenizer,
  };
}
