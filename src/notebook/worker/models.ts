/** Opening a notebook's model in the worker. */

import { precisionOf } from '../../compute/processor.ts';
import { openEngine } from '../../engine/open.ts';
import type { OpenEngine } from '../../engine/types.ts';
import type { ChatTokenizer } from '../../model/types.ts';
import { type HostedModel, hostModel } from '../context.ts';
import { pinModel } from '../edit.ts';
import type { ModelRef } from '../schema.ts';
import { textsIn } from '../store.ts';
import type { LoadProgress, LoadReport, LoadRequest, WorkerApi } from '../worker-api.ts';
import type { Platform } from './platform.ts';

export interface OpenModel {
  report: LoadReport;
  hosted: HostedModel;
  close(): Promise<void>;
}

function defaultSystem(tokenizer: ChatTokenizer): string | undefined {
  if (tokenizer.isPlain?.()) return undefined;
  try {
    return tokenizer.defaultSystem();
  } catch {
    return undefined;
  }
}

export async function planLoad(
  platform: Platform,
  model: ModelRef,
  token?: string,
  signal?: AbortSignal,
): ReturnType<WorkerApi['plan']> {
  const parts = [
    { repository: model, kind: 'model' as const },
    { repository: model.adapter, kind: 'adapter' as const },
  ];
  const total = { bytes: 0, missingBytes: 0 };
  for (const { repository, kind } of parts) {
    if (!repository || repository.local) continue;
    const { bytes, storedBytes } = await platform.planDownload(repository.id, {
      revision: repository.revision,
      token,
      kind,
      signal,
    });
    total.bytes += bytes;
    total.missingBytes += bytes - storedBytes;
  }
  return total;
}

interface OpenOptions {
  signal: AbortSignal;
  onProgress(progress: LoadProgress): void;
  /** Frees the old model. It is not called for files that are no model, or a download that fails. */
  makeRoom(): Promise<void>;
}

export async function openModel(
  platform: Platform,
  request: LoadRequest,
  { signal, onProgress, makeRoom }: OpenOptions,
): Promise<OpenModel> {
  const { model, memoryBudget } = request;
  // First, so that a missing GPU is found out before a download.
  const processor = await platform.processor(request.backend, request.precision);
  let placing: Promise<OpenEngine> | undefined;
  function place(read: Parameters<typeof openEngine>[0]): Promise<OpenEngine> {
    placing ??= makeRoom().then(() =>
      openEngine(read, processor, {
        memoryBudget,
        tunings: textsIn(platform.store, 'tuning'),
        signal,
        onLoad: (done, total) => onProgress({ stage: 'prepare', done, total }),
      }),
    );
    return placing;
  }
  const checkpoint = await platform
    .openCheckpoint(request, signal, onProgress, (read) => void Promise.allSettled([place(read)]))
    .catch(async (error) => {
      await Promise.allSettled([placing?.then((engine) => engine.close())]);
      throw error;
    });
  const engine = await place(checkpoint);
  return {
    report: {
      model: pinModel(model, checkpoint.info),
      spec: checkpoint.spec,
      precision: precisionOf(processor),
      fallbacks: (processor.fallbacks ?? []).map(({ message }) => message),
      defaultSystem: defaultSystem(checkpoint.tokenizer),
    },
    hosted: hostModel(checkpoint, engine, processor, platform.replies),
    close: () => engine.close(),
  };
}
