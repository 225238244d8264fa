import type { BackendName, Precision, Processor } from '../../compute/processor.ts';
import type { ReplyStore } from '../../engine/cache.ts';
import type { DownloadOptions, DownloadPlan } from '../../model/hub/download.ts';
import type { OpenFolder } from '../../model/hub/folder.ts';
import type { LoadOptions } from '../../model/load.ts';
import type { Checkpoint } from '../../model/types.ts';
import type { Embed } from '../../scoring/embedder.ts';
import type { LocalStore } from '../store.ts';
import type { LoadProgress, LoadRequest } from '../worker-api.ts';

/** What differs between a worker in the browser and one that `yantra --engine` runs in Node. */
export interface Platform {
  store: LocalStore;
  replies: ReplyStore;
  asset(path: string, signal?: AbortSignal): Promise<unknown>;
  /** By default a hardware GPU if there is one, else the CPU. */
  processor(backend?: BackendName, precision?: Precision): Promise<Processor>;
  /** Whether `webgpu` can be asked for at all. */
  hasWebGpu(): Promise<boolean>;
  planDownload(id: string, options: DownloadOptions): Promise<Pick<DownloadPlan, 'bytes' | 'storedBytes'>>;
  /** Downloads what is missing. It need not call `onRead`. */
  openCheckpoint(
    request: LoadRequest,
    signal: AbortSignal,
    onProgress: (progress: LoadProgress) => void,
    onRead: LoadOptions['onRead'],
  ): Promise<Checkpoint>;
  /** Of the hub, for a published autoencoder. */
  openFolder: OpenFolder;
  openEmbedder(): Promise<Embed>;
}
