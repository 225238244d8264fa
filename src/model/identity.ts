import { range } from 'd3';
import pLimit from 'p-limit';
import { hashValue } from '../base/hash.ts';
import type { ModelFile } from './source.ts';

const CHUNK_BYTES = 16 * 2 ** 20;
const CHUNKS_AT_ONCE = 6;

/** A hash of the files' contents, whatever their names. The platform hashes each chunk, at native speed. */
export async function hashFiles(files: readonly ModelFile[], signal?: AbortSignal): Promise<string> {
  const chunks = files.flatMap((file) => range(0, file.size, CHUNK_BYTES).map((from) => ({ file, from })));
  const digests = await pLimit(CHUNKS_AT_ONCE).map(chunks, async ({ file, from }) => {
    signal?.throwIfAborted();
    const to = Math.min(file.size, from + CHUNK_BYTES);
    if (file.digest && file.size > CHUNK_BYTES) return new Uint8Array(await file.digest(from, to));
    return new Uint8Array(await crypto.subtle.digest('SHA-256', await file.read(from, to)));
  });
  return hashValue(digests);
}
