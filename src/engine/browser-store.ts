/**
 * Replies in IndexedDB, bounded in size: the oldest make way. Each write is one transaction, so tabs may share it.
 * A request costs as much as a short reply does, so those written together are one record, and their keys are held in memory.
 */
import { sum } from 'd3';
import { type DBSchema, type IDBPDatabase, openDB } from 'idb';
import { cut } from './batches.ts';
import type { ReplyStore } from './cache.ts';
import type { Reply } from './types.ts';

type Entry = [key: string, reply: Reply];

interface Schema extends DBSchema {
  /** A record with no `keys` in `ages` holds one reply, under that reply's own key. */
  replies: { key: string; value: Reply[] | Reply };
  /** In the order written. */
  ages: { key: number; value: { key: string; bytes: number; keys?: string[] } };
  totals: { key: 'bytes'; value: number };
}

export interface BrowserReplyStore extends ReplyStore {
  /** About how much is stored. */
  bytes(): Promise<number>;
  clear(): Promise<void>;
}

const STORES = ['replies', 'ages', 'totals'] as const;
/** More than a reply's own overhead, which bounds the keys in memory too. */
const REPLY_OVERHEAD = 512;
const RECORD_BYTES = 2 ** 20;

function sizeOf([, { generated, readings }]: Entry): number {
  return REPLY_OVERHEAD + 4 * generated.length + sum(readings.flat(), (row) => row.byteLength + 16);
}

async function write(database: IDBPDatabase<Schema>, entries: Entry[], limit: number): Promise<void> {
  const fitting = [...new Map(entries)].filter((entry) => sizeOf(entry) <= limit);
  const transaction = database.transaction(STORES, 'readwrite');
  const replies = transaction.objectStore('replies');
  const ages = transaction.objectStore('ages');
  const totals = transaction.objectStore('totals');
  function add(record: Entry[]): Promise<unknown>[] {
    const key = crypto.getRandomValues(new Uint32Array(3)).join();
    const [keys, values] = [record.map(([own]) => own), record.map(([, reply]) => reply)];
    return [replies.put(values, key), ages.add({ key, keys, bytes: sum(record, sizeOf) })];
  }
  async function addAndEvict(): Promise<void> {
    const [held = 0] = await Promise.all([totals.get('bytes'), ...cut(fitting, RECORD_BYTES, sizeOf).flatMap(add)]);
    let total = held + sum(fitting, sizeOf);
    for (
      let oldest = total > limit && (await ages.openCursor());
      oldest && total > limit;
      oldest = await oldest.continue()
    ) {
      total -= oldest.value.bytes;
      await Promise.all([replies.delete(oldest.value.key), oldest.delete()]);
    }
    await totals.put(total, 'bytes');
  }
  await Promise.all([addAndEvict(), transaction.done]);
}

export function browserReplyStore(limitBytes = 2 ** 28, name = 'yantra-replies'): BrowserReplyStore {
  let opening: Promise<IDBPDatabase<Schema>> | undefined;
  function open(): Promise<IDBPDatabase<Schema>> {
    opening ??= openDB<Schema>(name, 1, {
      upgrade(database) {
        database.createObjectStore('replies');
        database.createObjectStore('ages', { autoIncrement: true });
        database.createObjectStore('totals');
      },
    });
    return opening;
  }

  /** Where each reply was written, by any tab, from the oldest to the age `known`. */
  const places = new Map<string, { record: string; index: number; age: number }>();
  let known = 0;

  function forgetBefore(oldest = Number.POSITIVE_INFINITY): void {
    for (const [key, { age }] of places) {
      if (age >= oldest) return;
      places.delete(key);
    }
  }

  async function get(keys: string[]): Promise<(Reply | undefined)[]> {
    const transaction = (await open()).transaction(['replies', 'ages']);
    const [ages, newer] = [transaction.objectStore('ages'), IDBKeyRange.lowerBound(known, true)];
    const [[oldest], numbers, written] = await Promise.all([
      ages.getAllKeys(null, 1),
      ages.getAllKeys(newer),
      ages.getAll(newer),
    ]);
    known = numbers.at(-1) ?? known;
    for (const [i, { key: record, keys: own = [record] }] of written.entries())
      for (const [index, key] of own.entries()) {
        // A key that is written again goes to the end.
        places.delete(key);
        places.set(key, { record, index, age: numbers[i] });
      }
    forgetBefore(oldest);

    const records = new Map<string, Promise<Reply[] | Reply | undefined>>();
    return Promise.all(
      keys.map(async (key) => {
        const place = places.get(key);
        if (!place) return undefined;
        if (!records.has(place.record)) records.set(place.record, transaction.objectStore('replies').get(place.record));
        const record = await records.get(place.record);
        return Array.isArray(record) ? record[place.index] : record;
      }),
    );
  }

  return {
    get,
    put: async (entries) => write(await open(), entries, limitBytes),
    bytes: async () => (await (await open()).get('totals', 'bytes')) ?? 0,
    async clear() {
      const transaction = (await open()).transaction(STORES, 'readwrite');
      await Promise.all([...STORES.map((store) => transaction.objectStore(store).clear()), transaction.done]);
    },
  };
}
