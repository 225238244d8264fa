/** Models in the browser. Opening one from the hub must happen in a worker. */
import { min } from 'd3';
import { InputError } from '../../base/errors.ts';
import { type DownloadOptions, type DownloadPlan, download, planDownload } from '../hub/download.ts';
import { type OpenFolder, openHubFolder } from '../hub/folder.ts';
import type { HubOptions, WeightStore } from '../hub/types.ts';
import { type LoadOptions, loadCheckpoint } from '../load.ts';
import { blobFile, type ModelFile, type ModelSource } from '../source.ts';
import { checkTemplate } from '../tokenizer/template.ts';
import type { Checkpoint } from '../types.ts';
import { digestInWorker } from './digest.ts';
import { passingStore } from './passing-store.ts';
import { canStoreModels, isModelLocked } from './storage.ts';
import { browserStore } from './store.ts';

/** A hub id, or what the user picked: a folder's files, or one .gguf file. */
export type ModelChoice = string | readonly File[];

export interface BrowserOpenOptions extends HubOptions, Omit<LoadOptions, 'adapter'> {
  adapter?: ModelChoice;
  adapterRevision?: string;
  /** Another tab is downloading the same repository, and this one waits its turn. */
  onQueued?(): void;
}

/** A picked folder comes with its subfolders, such as a trainer's earlier checkpoints: those are left out. */
export function pickedSource(picked: readonly File[]): ModelSource {
  if (picked.length === 0) throw new InputError('No files were chosen.');
  const foldersOf = (file: File) => (file.webkitRelativePath ?? '').split('/').slice(0, -1);
  const depth = min(picked, (file) => foldersOf(file).length);
  const files = picked.filter((file) => foldersOf(file).length === depth);
  const id = foldersOf(files[0]).at(-1) ?? (files.length === 1 ? files[0].name : 'Local model');
  const open = (file: File): ModelFile => ({
    ...blobFile(file.name, file),
    digest: (from, to) => digestInWorker(file.slice(from, to)),
  });
  return { id, files: files.map(open) };
}

async function weightStore(onQueued?: () => void): Promise<WeightStore> {
  if (!(await canStoreModels())) return passingStore();
  return {
    ...browserStore,
    async exclusively(repository, work, signal) {
      if (await isModelLocked(repository)) onQueued?.();
      return browserStore.exclusively(repository, work, signal);
    },
  };
}

export async function planBrowserDownload(id: string, options?: DownloadOptions): Promise<DownloadPlan> {
  return planDownload(id, await weightStore(), options);
}

export const openBrowserFolder: OpenFolder = async (name, options) => openHubFolder(name, await weightStore(), options);

async function findSource(choice: ModelChoice, options: BrowserOpenOptions & DownloadOptions): Promise<ModelSource> {
  if (typeof choice !== 'string') return pickedSource(choice);
  return download(choice, await weightStore(options.onQueued), options);
}

export async function openBrowserModel(choice: ModelChoice, options: BrowserOpenOptions = {}): Promise<Checkpoint> {
  checkTemplate(options.chatTemplate);
  const adapterOptions = { ...options, revision: options.adapterRevision, kind: 'adapter' } as const;
  const adapter = options.adapter ? await findSource(options.adapter, adapterOptions) : undefined;
  return loadCheckpoint(await findSource(choice, options), { ...options, adapter });
}
