import { InputError } from '../../base/errors.ts';
import { browserProcessor, detectWebGpu, WASM_PATHS } from '../../compute/browser.ts';
import { browserReplyStore } from '../../engine/browser-store.ts';
import {
  type ModelChoice,
  openBrowserFolder,
  openBrowserModel,
  planBrowserDownload,
} from '../../model/browser/open.ts';
import { createEmbedder } from '../../scoring/embedder.ts';
import { browserStore } from '../browser-store.ts';
import type { ModelRef } from '../schema.ts';
import type { Platform } from '../worker/platform.ts';

function choiceOf({ id, local }: Pick<ModelRef, 'id' | 'local'>, files: File[] | undefined): ModelChoice {
  if (files?.length) return files;
  if (local) throw new InputError(`“${id}” is a local model. Choose its folder or file.`);
  return id;
}

/** `siteUrl` is the folder that holds the site's public files. */
export function browserPlatform(siteUrl: URL): Platform {
  return {
    store: browserStore(),
    replies: browserReplyStore(),
    async asset(path, signal) {
      const response = await fetch(new URL(path, siteUrl), { signal });
      if (!response.ok) throw new InputError(`This site's file ${path} could not be fetched (${response.status}).`);
      return response.json();
    },
    processor: browserProcessor,
    hasWebGpu: async () => (await detectWebGpu()) !== 'none',
    planDownload: planBrowserDownload,
    openCheckpoint: async ({ model, files, adapterFiles, token }, signal, onProgress, onRead) =>
      openBrowserModel(choiceOf(model, files), {
        revision: model.revision,
        adapter: model.adapter && choiceOf(model.adapter, adapterFiles),
        adapterRevision: model.adapter?.revision,
        chatTemplate: model.chatTemplate,
        quantise: model.quantise,
        token,
        signal,
        onRead,
        onQueued: () => onProgress({ stage: 'queued', done: 0, total: 0 }),
        onProgress: (done, total) => onProgress({ stage: 'download', done, total }),
      }),
    openFolder: openBrowserFolder,
    openEmbedder: () => createEmbedder({ wasmPaths: WASM_PATHS }),
  };
}
