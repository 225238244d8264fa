/** The JSON of `yantra trace`, to and from the engine's requests and replies. */
import { range } from 'd3';
import { z } from 'zod';
import type { Reply, Request, Tap } from '../engine/types.ts';
import { validate } from '../engine/validate.ts';
import { InputError, messageOf } from '../model/errors.ts';
import type { ChatTokenizer, Checkpoint } from '../model/types.ts';

// Only shapes are checked here; the engine names what is wrong with a value. A misspelt key is refused, not ignored.
const vector = z.array(z.number()).transform((values) => Float32Array.from(values));

const edit = z.discriminatedUnion('kind', [
  z.strictObject({
    kind: z.literal('ablate'),
    directions: z.array(vector),
    alpha: z.number().optional(),
    mode: z.enum(['stream', 'writes']).optional(),
    target: z.array(vector).optional(),
    from: z.number().optional(),
  }),
  z.strictObject({ kind: z.literal('add'), layer: z.number(), vector, from: z.number().optional() }),
]);

const message = z.object({ role: z.enum(['system', 'user', 'assistant']), content: z.string() });

const traceRequest = z
  .strictObject({
    tokens: z.array(z.number()).optional(),
    messages: z.array(message).min(1, 'a conversation needs at least one message').optional(),
    edits: z.array(edit).default([]),
    generate: z.number().default(0),
    stop: z.boolean().default(true),
    residuals: z.boolean().default(false),
    logits: z.boolean().default(false),
  })
  .refine(({ tokens, messages }) => !tokens !== !messages, 'give either "tokens" or "messages"');

export type TraceRequest = z.infer<typeof traceRequest>;

export interface TraceReply {
  tokens: readonly number[];
  residuals?: number[][];
  logits?: number[];
  generated: number[];
  text?: string;
}

function parseJson(text: string, file: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InputError(`${file} is not valid JSON: ${messageOf(error)}.`);
  }
}

export function parseTrace(text: string, file: string): TraceRequest[] {
  const json = parseJson(text, file);
  if (!Array.isArray(json)) throw new InputError(`${file} must hold a JSON array of requests.`);
  return json.map((item, index) => {
    const { data, error } = traceRequest.safeParse(item);
    if (data) return data;
    const [{ path, message }] = error.issues;
    throw new InputError(`Request ${index + 1}${path.length > 0 ? `, ${z.core.toDotPath(path)}` : ''}: ${message}.`);
  });
}

function tapsOf({ residuals, logits }: TraceRequest, layers: number): Tap[] {
  const tap = (layer: number, kind: 'vectors' | 'logits'): Tap => ({
    site: { kind: 'resid_post', layer },
    read: { kind },
  });
  return [
    ...range(residuals ? layers : 0).map((layer) => tap(layer, 'vectors')),
    ...(logits ? [tap(layers - 1, 'logits')] : []),
  ];
}

/** A bad request is refused here, by its number, before the weights are loaded. */
export function toEngineRequests(traces: readonly TraceRequest[], { spec, tokenizer }: Checkpoint): Request[] {
  return traces.map((trace, index) => {
    const { messages = [], edits, generate, stop } = trace;
    const request = {
      tokens: trace.tokens ?? tokenizer.chat(messages),
      edits,
      taps: tapsOf(trace, spec.layers),
      generate,
      stop,
    };
    try {
      validate(request, spec);
    } catch (error) {
      throw new InputError(`Request ${index + 1}: ${messageOf(error)}`);
    }
    return request;
  });
}

/** A checkpoint without a tokenizer gives no text. */
function textOf(tokens: readonly number[], tokenizer: ChatTokenizer): string | undefined {
  try {
    return tokenizer.decode(tokens);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

export function toTraceReply(
  trace: TraceRequest,
  { tokens }: Request,
  reply: Reply,
  { spec, tokenizer }: Checkpoint,
): TraceReply {
  const rows = reply.readings.map(([row]) => Array.from(row));
  return {
    tokens,
    residuals: trace.residuals ? rows.slice(0, spec.layers) : undefined,
    logits: trace.logits ? rows.at(-1) : undefined,
    generated: reply.generated,
    text: textOf(reply.generated, tokenizer),
  };
}
