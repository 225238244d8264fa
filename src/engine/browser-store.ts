/** Replies in IndexedDB, bounded in size: the oldest make way. Each write is one transaction, so tabs may share it. */
import { sum } from 'd3';
import { type DBSchema, type IDBPDatabase, openDB } from 'idb';
import type { ReplyStore } from './cache.ts';
import type { Reply } from './types.ts';

interface Schema extends DBSchema {
  replies: { key: string; value: Reply };
  /** In the order written. */
  ages: { key: number; value: { key: string; bytes: number } };
  totals: { key: 'bytes'; value: number };
}

export interface BrowserReplyStore extends ReplyStore {
  /** About how much is stored. */
  bytes(): Promise<number>;
  clear(): Promise<void>;
}

const STORES = ['replies', 'ages', 'totals'] as const;
const RECORD_OVERHEAD = 128;

function sizeOf({ generated, readings }: Reply): number {
  return RECORD_OVERHEAD + 4 * generated.length + sum(readings.flat(), (row) => row.byteLength + 16);
}

async function write(database: IDBPDatabase<Schema>, entries: [string, Reply][], limit: number): Promise<void> {
  const transaction = database.transaction(STORES, 'readwrite');
  const replies = transaction.objectStore('replies');
  const ages = transaction.objectStore('ages');
  const totals = transaction.objectStore('totals');
  async function addAndEvict(): Promise<void> {
    const known = await Promise.all(entries.map(([key]) => replies.getKey(key)));
    const fresh = [...new Map(entries.filter(([, reply], i) => !known[i] && sizeOf(reply) <= limit))];
    await Promise.all(
      fresh.flatMap(([key, reply]) => [replies.put(reply, key), ages.add({ key, bytes: sizeOf(reply) })]),
    );
    let total = ((await totals.get('bytes')) ?? 0) + sum(fresh, ([, reply]) => sizeOf(reply));
    for (let oldest = await ages.openCursor(); oldest && total > limit; oldest = await oldest.continue()) {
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

  return {
    async get(keys) {
      const { store } = (await open()).transaction('replies');
      return Promise.all(keys.map((key) => store.get(key)));
    },
    put: async (entries) => write(await open(), entries, limitBytes),
    bytes: async () => (await (await open()).get('totals', 'bytes')) ?? 0,
    async clear() {
      const transaction = (await open()).transaction(STORES, 'readwrite');
      await Promise.all([...STORES.map((store) => transaction.objectStore(store).clear()), transaction.done]);
    },
  };
}
