/** Replies on disk, a file each: a checksum, then the reply. Several processes may share the folder. */
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Deserializer, Serializer } from 'node:v8';
import type { ReplyStore } from '../cache.ts';
import type { Reply } from '../types.ts';

const CHECKSUM_BYTES = 32;

function checksum(bytes: Uint8Array): Buffer {
  return createHash('sha256').update(bytes).digest();
}

/** A file that is missing, torn or from another version of Node is a miss. */
function read(path: string): Reply | undefined {
  if (!existsSync(path)) return undefined;
  try {
    const file = readFileSync(path);
    const body = file.subarray(CHECKSUM_BYTES);
    if (!checksum(body).equals(file.subarray(0, CHECKSUM_BYTES))) return undefined;
    const deserializer = new Deserializer(body);
    deserializer.readHeader();
    return deserializer.readValue() as Reply;
  } catch {
    return undefined;
  }
}

function write(path: string, reply: Reply): void {
  const serializer = new Serializer();
  serializer.writeHeader();
  serializer.writeValue(reply);
  const body = serializer.releaseBuffer();
  writeFileSync(path, Buffer.concat([checksum(body), body]));
}

/** Its calls are synchronous: the CPU back end keeps the event loop busy, and queued writes would fall far behind. */
export function diskReplyStore(folder: string): ReplyStore {
  const pathOf = (key: string): string => join(folder, key.slice(0, 2), key);
  return {
    get: async (keys) => keys.map((key) => read(pathOf(key))),
    async put(entries) {
      for (const path of new Set(entries.map(([key]) => dirname(pathOf(key)))))
        mkdirSync(path, { recursive: true, mode: 0o700 });
      for (const [key, reply] of entries) write(pathOf(key), reply);
    },
  };
}
