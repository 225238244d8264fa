/** Replies saved as they finish, so that a stopped run resumes and experiments share their common requests. */

import { permute } from 'd3';
import { createHasher } from '../base/hash.ts';
import { untilAborted } from '../base/waiting.ts';
import { normalEdits } from './program.ts';
import { parseRequests } from './request.ts';
import type { Engine, Reply, Request, RunOptions } from './types.ts';

export interface ReplyStore {
  get(keys: string[]): Promise<(Reply | undefined)[]>;
  put(entries: [string, Reply][]): Promise<void>;
}

function keysOf(scope: string, requests: readonly Request[]): string[] {
  const hash = createHasher();
  return requests.map(({ tokens, edits = [], taps = [], generate = 0, sampling, stop = true }) =>
    hash([__ENGINE_BUILD__, scope, tokens, normalEdits(edits), taps, generate, sampling, stop]),
  );
}

/**
 * `scope` names all else that decides a reply: the model's identity, its weight format, the back end and its precision.
 * A store that fails never fails a run: `onStoreError` hears of it.
 */
export function withCache(
  engine: Engine,
  store: ReplyStore,
  scope: string,
  onStoreError: (error: unknown) => void = () => {},
): Engine {
  async function lookUp(keys: string[]): Promise<(Reply | undefined)[]> {
    try {
      return await store.get(keys);
    } catch (error) {
      onStoreError(error);
      return keys.map(() => undefined);
    }
  }

  /** By key: the run that is computing it. It settles once its replies are saved. */
  const underway = new Map<string, Promise<unknown>>();

  /** Replies that finish together are written together, while the next batch runs. */
  async function compute(requests: readonly Request[], keys: readonly string[], options: RunOptions): Promise<Reply[]> {
    const unsaved: [string, Reply][] = [];
    let saving = Promise.resolve();
    function onReply(index: number, reply: Reply): void {
      if (unsaved.push([keys[index], reply]) === 1)
        saving = saving.then(() => store.put(unsaved.splice(0))).catch(onStoreError);
      options.onReply?.(index, reply);
    }
    try {
      return await engine.run(requests, { ...options, onReply });
    } finally {
      await saving;
      for (const key of keys) underway.delete(key);
    }
  }

  async function run(given: readonly Request[], options: RunOptions = {}): Promise<Reply[]> {
    const requests = parseRequests(given);
    const keys = keysOf(scope, requests);
    const earlier = keys.map((key) => underway.get(key));
    const known = await lookUp(keys);
    options.signal?.throwIfAborted();
    const replies: Reply[] = [];
    for (const [index, reply] of known.entries()) {
      if (!reply) continue;
      replies[index] = reply;
      for (const token of reply.generated) options.onToken?.(index, token);
      options.onReply?.(index, reply);
    }

    async function fill(
      indexes: readonly number[],
      work: (some: Request[], own: RunOptions) => Promise<Reply[]>,
    ): Promise<void> {
      if (indexes.length === 0) return;
      const own: RunOptions = {
        ...options,
        onToken: (place, token) => options.onToken?.(indexes[place], token),
        onReply: (place, reply) => options.onReply?.(indexes[place], reply),
      };
      for (const [place, reply] of (await work(permute(requests, indexes), own)).entries())
        replies[indexes[place]] = reply;
    }

    // Two cells that ask the same must get the same, so one waits for the other. An interactive run waits for none.
    const missing = [...keys.keys()].filter((index) => !known[index]);
    const others = keys.map((key, index) => (options.interactive ? undefined : (earlier[index] ?? underway.get(key))));
    const [fresh, awaited] = [missing.filter((index) => !others[index]), missing.filter((index) => others[index])];
    const computing = fill(fresh, (some, own) => compute(some, permute(keys, fresh), own));
    for (const index of fresh) underway.set(keys[index], computing);
    await computing;
    await fill(awaited, async (some, own) => {
      await untilAborted(Promise.allSettled(new Set(permute(others, awaited))), options.signal);
      return run(some, own);
    });
    return replies;
  }

  return { run };
}
