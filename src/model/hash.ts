import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';

const DIGITS = 16;

/** A short content hash, for naming things. */
export function hashBytes(bytes: ArrayBufferView): string {
  return bytesToHex(sha256(new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength))).slice(0, DIGITS);
}

// Thousands of requests share a few directions, and vectors are never changed once made.
const vectorHashes = new WeakMap<ArrayBufferView, string>();

function canonical(_key: string, value: unknown): unknown {
  if (ArrayBuffer.isView(value)) {
    if (!vectorHashes.has(value)) vectorHashes.set(value, hashBytes(value));
    return vectorHashes.get(value);
  }
  if (value === null || typeof value !== 'object' || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** The hash of JSON-like data that may hold typed arrays. The order of keys does not matter. */
export function hashValue(value: unknown): string {
  return hashBytes(utf8ToBytes(JSON.stringify(value, canonical)));
}
