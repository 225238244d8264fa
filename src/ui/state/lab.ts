/** The page's handle on the worker. The worker starts at the first call, and again after a crash. */
import type { Remote } from 'comlink';
import { create } from 'zustand';
import type { Lab, LoadReport, LoadRequest } from '../../notebook/lab.ts';
import type { RemoteSettings } from '../../remote/types.ts';
import type { Slot } from './page.ts';

export interface OpenModel extends LoadReport {
  /** Enough to open it again. */
  request: LoadRequest;
}

/** What the worker holds. */
interface Held extends Partial<Record<Slot, OpenModel>> {
  remote?: RemoteSettings;
}

export const useLab = create<Held>(() => ({}));

export class WorkerCrashed extends Error {
  override name = 'WorkerCrashed';
}

interface Connection {
  remote: Remote<Lab>;
  proxy<T extends object>(callback: T): T;
  /** Rejects when the worker dies. */
  crashed: Promise<never>;
}

/** A worker may die with no event. It holds a lock under its own name, which the browser then hands on. */
async function death(worker: Worker, name: string): Promise<never> {
  const cause = await new Promise<string>((resolve) => {
    worker.addEventListener('error', (event) => {
      event.preventDefault();
      resolve(event.message ?? 'it could not be loaded');
    });
    worker.addEventListener('message', ({ data }) => {
      if (data === 'locked') navigator.locks.request(name, () => resolve('the browser ended it'));
    });
  });
  worker.terminate();
  throw new WorkerCrashed(`The lab’s worker stopped: ${cause}.`);
}

let connection: Promise<Connection> | undefined;

/** Gives a new worker all that the old one held. */
async function restore({ remote, proxy, crashed }: Connection): Promise<void> {
  const held = useLab.getState();
  if (held.remote) await remote.setRemote(held.remote);
  for (const slot of ['main', 'other'] as const) {
    const model = held[slot];
    if (!model) continue;
    const loading = remote.load(
      'restore',
      { ...model.request, model: model.model },
      proxy(() => {}),
    );
    await Promise.race([loading, crashed]).catch(() => useLab.setState({ [slot]: undefined }));
  }
}

async function connect(): Promise<Connection> {
  const { wrap, proxy } = await import('comlink');
  const name = `yantra-lab-${Math.random()}`;
  const worker = new Worker(new URL('../../../workers/lab.ts', import.meta.url), { type: 'module', name });
  const remote = wrap<Lab>(worker);
  const opened = { remote, proxy, crashed: death(worker, name) };
  opened.crashed.catch(() => {
    connection = undefined;
  });
  await restore(opened);
  return opened;
}

async function call(method: keyof Lab, args: unknown[]): Promise<unknown> {
  connection ??= connect();
  const { remote, proxy, crashed } = await connection;
  if (method === 'setRemote') useLab.setState({ remote: args[0] as RemoteSettings | undefined });
  const send = remote[method] as (...args: unknown[]) => Promise<unknown>;
  return Promise.race([send(...args.map((arg) => (typeof arg === 'function' ? proxy(arg) : arg))), crashed]);
}

/** Takes plain callbacks. A call that a crash cuts short rejects with `WorkerCrashed`. */
export const lab = new Proxy({} as Lab, {
  get:
    (_, method) =>
    (...args: unknown[]) =>
      call(method as keyof Lab, args),
});
