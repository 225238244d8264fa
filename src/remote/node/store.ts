import { randomUUID } from 'node:crypto';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { CallStore } from '../types.ts';

/** One file for each finished call, readable by its owner alone, and whole or absent whenever a run stops. */
export function folderStore(folder: string): CallStore {
  return {
    get: (key) => readFile(join(folder, key), 'utf8').catch(() => undefined),
    async set(key, reply) {
      const draft = join(folder, randomUUID());
      await mkdir(folder, { recursive: true });
      await writeFile(draft, reply, { mode: 0o600 });
      await rename(draft, join(folder, key));
    },
  };
}
