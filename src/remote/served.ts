/** The two kinds of model that the bridge serves. Neither takes an edit. */
import type { Engine } from '../engine/types.ts';
import type { Checkpoint } from '../model/types.ts';
import { ContextError, type ServedModel } from './completions.ts';
import { RemoteError } from './errors.ts';
import type { RemoteModel } from './types.ts';

export function serveRemote(remote: RemoteModel): ServedModel {
  return {
    name: remote.name,
    async reply(messages, options) {
      try {
        return { text: await remote.chat(messages, options) };
      } catch (error) {
        // Saying nothing is a reply: what it means is for the client to decide.
        if (error instanceof RemoteError && error.fault === 'empty reply') return { text: '' };
        throw error;
      }
    },
  };
}

export function serveLocal({ info, spec, tokenizer }: Checkpoint, engine: Engine): ServedModel {
  return {
    name: info.id,
    async reply(messages, { maxTokens, temperature, seed = Math.floor(Math.random() * 2 ** 31), signal }) {
      const tokens = tokenizer.chat(messages);
      const generate = Math.min(maxTokens, spec.contextLimit - tokens.length);
      if (generate < 1)
        throw new ContextError(`The messages take ${tokens.length} tokens; the model holds ${spec.contextLimit}.`);
      const sampling = temperature > 0 ? { temperature, seed } : undefined;
      const [{ generated }] = await engine.run([{ tokens, generate, sampling }], { signal });
      return { text: tokenizer.decode(generated), cut: generated.length === generate };
    },
  };
}
