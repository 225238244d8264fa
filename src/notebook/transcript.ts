/**
 * What a cell asked of its tokenizers and its hosted model, with their answers. With that and the reply cache, the cell
 * can run again under other labels while no model is open and no server is called.
 */

import { InputError } from '../base/errors.ts';
import { hashValue } from '../base/hash.ts';
import type { Processor } from '../compute/processor.ts';
import type { ReplyStore } from '../engine/cache.ts';
import type { ChatTokenizer } from '../model/types.ts';
import type { RemoteModel } from '../remote/types.ts';
import type { Exchange } from '../scoring/types.ts';
import { type Host, type HostedModel, hostModel } from './context.ts';
import { runOrder } from './dependencies.ts';
import { replyKey } from './relabels.ts';
import { type Cell, measured, type Notebook, type Provenance } from './schema.ts';
import { type LocalStore, ranWith, textsIn } from './store.ts';

const OUTLINED = ['backend', 'fallbacks', 'arithmetic'] as const;

type Slot = 'model' | 'other';
type ModelOutline = Pick<HostedModel, 'info' | 'spec' | 'stopTokens'> & {
  processor: Pick<Processor, (typeof OUTLINED)[number]>;
};

export interface Transcript extends Partial<Record<Slot, ModelOutline>> {
  remote?: Pick<RemoteModel, 'name' | 'identity'>;
  /** By a hash of the question. */
  answers: Record<string, unknown>;
  /** The `replyKey` of each reply that was scored. */
  scored: string[];
  relabels: Notebook['relabels'];
  /** `labelBasis`, as it was. */
  basis: string;
}

/** A hash of all through which labels reach a result: those of its own replies, and what the cells that it needs found. */
export function labelBasis(notebook: Notebook, { id }: Cell, scored: readonly string[]): string {
  const needs = runOrder(notebook, [id]).filter((need) => need.id !== id);
  const labels = scored.flatMap((key) => (notebook.relabels[key] ? [key, notebook.relabels[key]] : []));
  return hashValue([labels, needs.map(({ result }) => measured(result)?.data ?? null)]);
}

/** Answers a question, given the way to work the answer out. */
type Ask = <Answer>(question: unknown[], work?: () => Answer) => Answer;

function tokenizerThrough(ask: Ask, slot: Slot, real?: ChatTokenizer): ChatTokenizer {
  return {
    chat: (messages) => ask([slot, 'chat', messages], real && (() => real.chat(messages))),
    encode: (text) => ask([slot, 'encode', text], real && (() => real.encode(text))),
    document: (text) => ask([slot, 'document', text], real && (() => real.document(text))),
    decode: (tokens) => ask([slot, 'decode', tokens], real && (() => real.decode(tokens))),
    piece: (token) => ask([slot, 'piece', token], real && (() => real.piece(token))),
    defaultSystem: () => ask([slot, 'system'], real && (() => real.defaultSystem())),
    closesThinking: () => ask([slot, 'thinking'], real && (() => real.closesThinking?.() ?? false)),
  };
}

export interface Transcriber {
  /** To run the cell on. */
  host: Host;
  onScore(exchanges: readonly Exchange[]): void;
  save(notebook: Notebook, cell: Cell, provenance: Provenance): Promise<void>;
}

export function transcribe(host: Host): Transcriber {
  const { model, other, remote } = host;
  /** By the question's text. Most are asked many times, so they are hashed at the end. */
  const answers = new Map<string, string | undefined>();
  const keys = new Set<string>();
  const note: Ask = (question, work) => {
    const answer = work?.();
    answers.set(JSON.stringify(question), JSON.stringify(answer));
    return answer as never;
  };
  const noted = (slot: Slot, real?: HostedModel): HostedModel | undefined =>
    real && { ...real, tokenizer: tokenizerThrough(note, slot, real.tokenizer) };
  const outline = (real?: HostedModel): ModelOutline | undefined =>
    real && {
      info: real.info,
      spec: real.spec,
      stopTokens: real.stopTokens,
      processor: {
        backend: real.processor.backend,
        fallbacks: real.processor.fallbacks,
        arithmetic: real.processor.arithmetic,
      },
    };

  return {
    host: {
      ...host,
      model: noted('model', model),
      other: noted('other', other),
      remote: remote && {
        ...remote,
        async chat(messages, options) {
          const reply = await remote.chat(messages, options);
          return note(['remote', messages, options.maxTokens], () => reply);
        },
      },
    },
    onScore(exchanges) {
      for (const exchange of exchanges) keys.add(replyKey(exchange));
    },
    save(notebook, cell, provenance) {
      const scored = [...keys];
      const transcript: Transcript = {
        model: outline(model),
        other: outline(other),
        remote: remote && { name: remote.name, identity: remote.identity },
        answers: Object.fromEntries(
          (scored.length > 0 ? [...answers] : []).map(([question, answer]) => [
            hashValue(JSON.parse(question)),
            answer && JSON.parse(answer),
          ]),
        ),
        scored,
        relabels: notebook.relabels,
        basis: labelBasis(notebook, cell, scored),
      };
      return textsIn(host.store, 'transcript').set(provenance.inputs, JSON.stringify(transcript));
    },
  };
}

export async function loadTranscript(store: LocalStore, provenance: Provenance): Promise<Transcript | undefined> {
  const text = await textsIn(store, 'transcript').get(ranWith(provenance));
  return text === undefined ? undefined : JSON.parse(text);
}

function notStored(): never {
  throw new InputError('This needs a reply that is not stored.');
}

/** A host that knows only what the transcript and the reply cache hold, and throws when asked for more. */
export function replayHost(transcript: Transcript, local: Pick<Host, 'asset' | 'store'>, replies: ReplyStore): Host {
  const { answers, remote } = transcript;
  const recall: Ask = (question) => (structuredClone(answers[hashValue(question)]) ?? notStored()) as never;
  function standIn(slot: Slot): HostedModel | undefined {
    const outline = transcript[slot];
    if (!outline) return undefined;
    const processor = new Proxy({} as Processor, {
      get: (_, name: (typeof OUTLINED)[number]) => (OUTLINED.includes(name) ? outline.processor[name] : notStored()),
    });
    return hostModel({ ...outline, tokenizer: tokenizerThrough(recall, slot) }, { run: notStored }, processor, replies);
  }
  return {
    asset: local.asset,
    store: local.store,
    model: standIn('model'),
    other: standIn('other'),
    remote: remote && {
      ...remote,
      announce() {},
      chat: async (messages, { maxTokens }) => recall<string>(['remote', messages, maxTokens]),
    },
  };
}
