import { type Remote, wrap } from 'comlink';

interface Hasher {
  thread: Worker;
  hash: Remote<(piece: Blob) => ArrayBuffer>;
  failure: Promise<never>;
  retiring?: ReturnType<typeof setTimeout>;
}

const IDLE_MS = 200;
const idle = new Set<Hasher>();

function startHasher(): Hasher {
  const thread = new Worker(new URL('../../../workers/digest.ts', import.meta.url), { type: 'module' });
  const failure = new Promise<never>((_, reject) => {
    thread.onerror = (event) => {
      event.preventDefault();
      reject(new Error('A part of the lab did not load. Reload the page.'));
    };
  });
  return { thread, hash: wrap(thread), failure };
}

/** The SHA-256 of a piece of a file. There are as many workers as calls at once. */
export async function digestInWorker(piece: Blob): Promise<ArrayBuffer> {
  const [hasher = startHasher()] = idle;
  idle.delete(hasher);
  clearTimeout(hasher.retiring);
  try {
    const digest = await Promise.race([hasher.hash(piece), hasher.failure]);
    idle.add(hasher);
    return digest;
  } finally {
    hasher.retiring = setTimeout(() => {
      idle.delete(hasher);
      hasher.thread.terminate();
    }, IDLE_MS);
  }
}
