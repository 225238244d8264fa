import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { InputError } from '../errors.ts';
import { type LoadOptions, loadCheckpoint } from '../load.ts';
import type { ModelSource } from '../source.ts';
import type { Checkpoint } from '../types.ts';
import { diskSource } from './files.ts';

export interface OpenOptions extends Omit<LoadOptions, 'adapter'> {
  revision?: string;
  token?: string;
  /** A PEFT LoRA adapter's hub id or folder. */
  adapter?: string;
  /** Bytes downloaded, and in all. */
  onProgress?(done: number, total: number): void;
}

async function cachedSource(id: string): Promise<ModelSource> {
  const folder = join(homedir(), '.cache/huggingface/hub', `models--${id.replace('/', '--')}`);
  const revision = await readFile(join(folder, 'refs/main'), 'utf8').catch(() => 'none');
  const source = await diskSource(join(folder, 'snapshots', revision));
  if (!source) throw new InputError(`No model at ${id}.`);
  return { ...source, id, revision };
}

/** `name` is a hub id, a folder or a .gguf file. */
export async function openModel(name: string, { adapter, ...options }: OpenOptions = {}): Promise<Checkpoint> {
  return loadCheckpoint((await diskSource(name)) ?? (await cachedSource(name)), options);
}
