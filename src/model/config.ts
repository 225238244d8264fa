/** config.json -> ModelSpec, in the spellings of both Transformers 4 and 5. */
import { z } from 'zod';
import { InputError } from './errors.ts';
import { rotaryTable } from './rotary.ts';
import { jsonObject, parseAs } from './source.ts';
import type { Family, ModelSpec } from './types.ts';

export const CONTEXT_LIMIT = 8192;
const MAX_LAYERS = 1024;
const MAX_HEAD_WIDTH = 1024;

const FAMILIES = new Map<unknown, Family>([
  ['llama', 'llama'],
  ['qwen2', 'qwen2'],
  ['qwen3', 'qwen3'],
  ['gemma2', 'gemma2'],
  ['gemma3', 'gemma3'],
  ['gemma3_text', 'gemma3'],
]);

const LLAMA = { max_position_embeddings: 2048, rope_theta: 1e4, rms_norm_eps: 1e-6, tie_word_embeddings: false };
const QWEN = { ...LLAMA, max_position_embeddings: 32768, sliding_window: 4096, max_window_layers: 28 };
const GEMMA = {
  ...LLAMA,
  num_attention_heads: 8,
  num_key_value_heads: 4,
  head_dim: 256,
  query_pre_attn_scalar: 256,
  sliding_window: 4096,
  tie_word_embeddings: true,
};

/** What Transformers assumes where a config is silent, as a nested `text_config` often is. */
const DEFAULTS: Record<Family, object> = {
  llama: LLAMA,
  qwen2: QWEN,
  qwen3: { ...QWEN, head_dim: 128 },
  gemma2: {
    ...GEMMA,
    vocab_size: 256000,
    max_position_embeddings: 8192,
    attn_logit_softcapping: 50,
    final_logit_softcapping: 30,
  },
  gemma3: { ...GEMMA, vocab_size: 262208, max_position_embeddings: 131072, rope_theta: 1e6 },
};

const count = z.int().positive();
const positive = z.number().positive();

/** The `eos_token_id` of a config or a generation config. */
export const tokenIds = z.union([z.int().transform((id) => [id]), z.array(z.int())]).nullish();

const schema = z.looseObject({
  num_hidden_layers: count.max(MAX_LAYERS),
  hidden_size: count,
  intermediate_size: count,
  num_attention_heads: count,
  num_key_value_heads: count.nullish(),
  head_dim: count.nullish(),
  vocab_size: count,
  max_position_embeddings: count,
  rms_norm_eps: z.number().nonnegative(),
  tie_word_embeddings: z.boolean(),
  eos_token_id: tokenIds,
  query_pre_attn_scalar: positive.nullish(),
  attn_logit_softcapping: positive.nullish(),
  final_logit_softcapping: positive.nullish(),
  rope_scaling: jsonObject.nullish(),
  rope_parameters: jsonObject.nullish(),
  sliding_window: count.nullish(),
  sliding_window_pattern: count.nullish(),
  max_window_layers: z.int().nullish(),
  layer_types: z.array(z.enum(['full_attention', 'sliding_attention'])).nullish(),
});
type Config = z.infer<typeof schema>;

/** Options that would change the arithmetic in ways that the engine does not follow. */
const UNSUPPORTED = ['attention_bias', 'mlp_bias', 'use_bidirectional_attention', 'quantization_config'];

export interface ModelConfig {
  spec: ModelSpec;
  /** Whether the output head is the embedding. */
  tied: boolean;
  stopTokens: number[];
}

export function isGemma(family: Family): boolean {
  return family === 'gemma2' || family === 'gemma3';
}

export function familyOf(architecture: unknown): Family {
  const family = FAMILIES.get(architecture);
  if (family) return family;
  const name = architecture === undefined ? '(no model_type)' : JSON.stringify(architecture);
  throw new InputError(`Unknown architecture ${name}: Yantra runs Llama, Qwen2, Qwen3, Gemma 2 and Gemma 3.`);
}

function slides(family: Family, config: Config, layer: number): boolean {
  if (family === 'llama' || (!isGemma(family) && !config.use_sliding_window)) return false;
  if (config.layer_types) return config.layer_types[layer] === 'sliding_attention';
  if (!isGemma(family)) return layer >= (config.max_window_layers ?? 0);
  const period = family === 'gemma2' ? 2 : (config.sliding_window_pattern ?? 6);
  return (layer + 1) % period !== 0;
}

/** The global table's parameters, then Gemma 3's local table's. */
function rotaryParameters(family: Family, config: Config): Record<string, unknown>[] {
  const given = { ...config.rope_parameters, ...config.rope_scaling };
  const global = { rope_theta: config.rope_theta, partial_rotary_factor: config.partial_rotary_factor, ...given };
  if (family !== 'gemma3') return [global];
  const nested = (kind: string) => parseAs(jsonObject, given[kind] ?? {}, 'rope_parameters');
  return [
    { ...global, ...nested('full_attention') },
    { rope_theta: config.rope_local_base_freq ?? 1e4, ...nested('sliding_attention') },
  ];
}

function activationOf(family: Family, config: Config): ModelSpec['activation'] {
  const name = isGemma(family) ? (config.hidden_activation ?? 'gelu_pytorch_tanh') : (config.hidden_act ?? 'silu');
  if (name === 'silu' || name === 'swish') return 'silu';
  if (name === 'gelu_pytorch_tanh' || name === 'gelu_new') return 'gelu-tanh';
  throw new InputError(`Unknown activation ${JSON.stringify(name)}: Yantra knows silu and gelu_pytorch_tanh.`);
}

function specOf(family: Family, config: Config): ModelSpec {
  const { num_hidden_layers: layers, hidden_size: width, num_attention_heads: heads } = config;
  const kvHeads = config.num_key_value_heads ?? heads;
  const headWidth = config.head_dim ?? Math.floor(width / heads);
  if (heads % kvHeads) throw new InputError(`${heads} attention heads do not divide among ${kvHeads} key-value heads.`);
  if (headWidth % 2 || headWidth < 2 || headWidth > MAX_HEAD_WIDTH) {
    throw new InputError(`The head width is ${headWidth}; it must be even, and at most ${MAX_HEAD_WIDTH}.`);
  }
  if (config.layer_types && config.layer_types.length !== layers) {
    throw new InputError(`layer_types lists ${config.layer_types.length} layers, but the model has ${layers}.`);
  }
  return {
    family,
    layers,
    width,
    mlpWidth: config.intermediate_size,
    heads,
    kvHeads,
    headWidth,
    vocabulary: config.vocab_size,
    contextLimit: Math.min(CONTEXT_LIMIT, config.max_position_embeddings),
    normEpsilon: config.rms_norm_eps,
    embedScale: isGemma(family) ? Math.sqrt(width) : 1,
    queryScale: ((isGemma(family) && config.query_pre_attn_scalar) || headWidth) ** -0.5,
    activation: activationOf(family, config),
    scoreCap: family === 'gemma2' ? (config.attn_logit_softcapping ?? null) : null,
    logitCap: isGemma(family) ? (config.final_logit_softcapping ?? null) : null,
    rotaryTables: rotaryParameters(family, config).map((parameters) => rotaryTable(headWidth, parameters)),
    attention: Array.from({ length: layers }, (_, layer) =>
      slides(family, config, layer)
        ? { window: config.sliding_window ?? null, rotaryTable: family === 'gemma3' ? 1 : 0 }
        : { window: null, rotaryTable: 0 },
    ),
  };
}

export function readConfig(json: unknown): ModelConfig {
  const outer = parseAs(jsonObject, json, 'config.json');
  const family = familyOf(outer.model_type);
  const text = parseAs(jsonObject, outer.text_config ?? {}, 'text_config');
  const config = parseAs(schema, { ...DEFAULTS[family], ...outer, ...text }, "The model's config");
  // Qwen2 has its biases whatever the config says.
  const unsupported = UNSUPPORTED.find((key) => config[key] && !(family === 'qwen2' && key === 'attention_bias'));
  if (unsupported) throw new InputError(`The model's config sets ${unsupported}, which Yantra does not support.`);
  return { spec: specOf(family, config), tied: config.tie_word_embeddings, stopTokens: config.eos_token_id ?? [] };
}
