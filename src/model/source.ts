/** Where a model's files come from: a folder, a cache or the user's file picker. Nothing is read until asked for. */

import type { z } from 'zod';
import { InputError } from '../base/errors.ts';
import { checkBytes, MAX_SETTINGS_BYTES } from '../base/limits.ts';
import { parseAs, parseJson } from '../base/parse.ts';

export interface ModelFile {
  name: string;
  size: number;
  /** Bytes `from` up to `to`, in a buffer of their own. */
  read(from: number, to: number): Promise<Uint8Array<ArrayBuffer>>;
  /** The SHA-256 of those bytes, if the file has a quicker way to it than `read`. */
  digest?(from: number, to: number): Promise<ArrayBuffer>;
}

export interface ModelSource {
  /** The hub id, or the name (never the path) of a folder or file. */
  id: string;
  /** The hub commit; absent for local files. */
  revision?: string;
  files: readonly ModelFile[];
}

export const isGguf = (name: string): boolean => /\.gguf$/i.test(name);

export function blobFile(name: string, blob: Blob): ModelFile {
  return { name, size: blob.size, read: async (from, to) => new Uint8Array(await blob.slice(from, to).arrayBuffer()) };
}

export function findFile(source: ModelSource, name: string): ModelFile | undefined {
  return source.files.find((file) => file.name === name);
}

export function requireFile(source: ModelSource, name: string): ModelFile {
  const file = findFile(source, name);
  if (!file) throw new InputError(`${source.id} has no ${name}.`);
  return file;
}

export async function readText(file: ModelFile): Promise<string> {
  checkBytes(file.name, file.size, MAX_SETTINGS_BYTES);
  return new TextDecoder().decode(await file.read(0, file.size));
}

export async function readJson<T>(file: ModelFile, schema: z.ZodType<T>): Promise<T> {
  return parseAs(schema, parseJson(await readText(file), file.name), file.name);
}

/** A file that is absent counts as `{}`. */
export async function readOptionalJson<T>(source: ModelSource, name: string, schema: z.ZodType<T>): Promise<T> {
  const file = findFile(source, name);
  return file ? readJson(file, schema) : schema.parse({});
}
