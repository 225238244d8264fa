import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import compile from 'watr/compile';
import manifest from '../package.json' with { type: 'json' };

/** The code that decides an engine reply. A change to any of it empties the reply cache. */
const ENGINE_SOURCES = ['src/engine', 'src/compute', 'src/model', 'shaders'];

function compiled(path: string): string {
  return JSON.stringify([...compile(readFileSync(path, 'utf8'))]);
}

export function buildConstants(): Record<string, string> {
  const hash = createHash('sha256').update(JSON.stringify(manifest));
  const files = ENGINE_SOURCES.flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  for (const file of files.sort()) hash.update(readFileSync(file));
  return {
    __APP_VERSION__: JSON.stringify(manifest.version),
    __ENGINE_BUILD__: JSON.stringify(hash.digest('hex').slice(0, 16)),
    __DOUBLES_WASM__: compiled('src/stats/doubles.wat'),
    __ROWS_WASM__: compiled('src/sae/cpu/rows.wat'),
  };
}
