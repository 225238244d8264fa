/** Models that we can talk to but not look inside: hosted ones and command-line ones. */
import type { Message } from '../model/types.ts';

interface Limits {
  /** Seconds allowed for one attempt; 60 by default. */
  timeout?: number;
  /** Further attempts after a rate limit, a time-out, a server's fault or an empty reply; 3 by default. */
  retries?: number;
  /** Calls in flight at once; 4 by default. */
  concurrency?: number;
}

export interface ApiSettings extends Limits {
  provider: 'openai' | 'anthropic';
  model: string;
  /** The provider's own by default. */
  baseUrl?: string;
  /** Goes to `baseUrl` and nowhere else. */
  key?: string;
}

export interface CommandSettings extends Limits {
  provider: 'command';
  /** A shell command that reads a prompt on standard input and prints a reply. It is never recorded. */
  command: string;
  /** What results call it. */
  model?: string;
}

/** Plain data, from flags or the page's local settings. Never from a notebook, and never written to one. */
export type RemoteSettings = ApiSettings | CommandSettings;

export interface ChatOptions {
  maxTokens: number;
  signal?: AbortSignal;
}

export interface RemoteModel {
  /** Safe to record: it holds no key, address or command. */
  name: string;
  /** A hash of where calls go, without the key. It changes when results would. */
  identity: string;
  /** Tells the user how many calls a job needs. Call it before the first of them. */
  announce(calls: number): void;
  /** The reply, never empty. A failed call throws `RemoteError`; a fault that would fail every call, `InputError`. */
  chat(messages: readonly Message[], options: ChatOptions): Promise<string>;
}

/** One attempt at one call. */
export type Transport = (messages: readonly Message[], maxTokens: number, signal: AbortSignal) => Promise<string>;

/** Finished calls, by a hash of the model and the request. */
export interface CallStore {
  get(key: string): Promise<string | undefined>;
  set(key: string, reply: string): Promise<void>;
}

/** What the page or the command line lends to a remote model. */
export interface RemoteHost {
  /** In memory by default. */
  store?: CallStore;
  /** May throw, to stop the job before its first call. */
  announce?(calls: number, name: string): void;
  /** Only Node can run a command. */
  commandTransport?(command: string): Transport;
}
