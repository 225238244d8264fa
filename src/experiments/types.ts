/** An experiment is one object: its parameters, the shape of its data, its tier, and `run`. */
import type { z } from 'zod';
import type { Behaviour, Measure } from '../behaviours/types.ts';
import type { Labels } from '../behaviours/words.ts';
import type { Processor } from '../compute/processor.ts';
import type { Engine } from '../engine/types.ts';
import type { OpenFolder } from '../model/hub/folder.ts';
import type { ChatTokenizer, ModelInfo, ModelSpec } from '../model/types.ts';
import type { ReadAsset } from '../prompts/types.ts';
import type { RemoteModel } from '../remote/types.ts';
import type { Exchange, Scorer, Verdict } from '../scoring/types.ts';
import type { DirectionRef, FileRef } from './method/params.ts';
import type { Size } from './method/sizes.ts';

export type Tier = 'mechanism' | 'analogy' | 'metaphor';

export interface Gate {
  name: string;
  passed: boolean;
  /** The numbers that decided it: "0.62 against 0.17". */
  detail: string;
  /** From a paired test or label shuffles. The ledger corrects these together. */
  p?: number;
}

/** What a run found. It travels in links, so it holds no direction and no reply to a harmful prompt. */
export interface Findings<Data = unknown> {
  /** The cell's heading, from the data: "Half the effect comes at α = 0.14". */
  finding: string;
  /** Null where undefined. `xLow` and `xHigh` are the interval of `x`, which Reproduce uses. */
  summary: Record<string, number | null>;
  /** What the figure draws: plain JSON, finite numbers. The runner rounds them to four significant digits. */
  data: Data;
  gates: Gate[];
  /** Each names a cause and a remedy. */
  warnings: string[];
  /** The label of the direction that it used, unless that was a layer's own: "feature 2369". The runner writes it. */
  direction?: string;
}

/** What `run` gives: findings that may leave out an empty list. */
export type Found<Data = unknown> = Omit<Findings<Data>, 'gates' | 'warnings'> & Partial<Findings<Data>>;

export interface Skipped {
  skipped: string;
}

export interface Direction {
  layer: number;
  unit: Float32Array;
  /** The length of one dose of addition: the distance between the classes' means at this layer. */
  gap: number;
  /** For captions: "layer 19's direction". */
  label: string;
  /** The token at which it was read, if one was chosen: −1 is the prompt's last, and 0 the reply's first. */
  token?: number;
  /** When ablation should remove several directions, these. `unit` is the first. */
  subspace?: Float32Array[];
  /** Other layers whose directions work about as well. */
  rivals?: number[];
  /** The prompts on which it was fitted or chosen. No cell scores them. */
  seen?: readonly string[];
  /** Finds it again, on another draw's split. Only a layer sweep's direction can. */
  redraw?(draw: number): Promise<Direction>;
  /** The same fit under shuffled labels, `count` times. Each difference of means keeps its own length. */
  shuffled?(count: number): Float32Array[];
  /** True if the user gave its layer, which every draw then keeps. */
  layerGiven?: boolean;
}

/** A scored reply. These stay on this machine, beside the result. */
export interface ReplyRecord extends Exchange {
  /** "Baseline", "α = 0.2", "Random 3". */
  condition: string;
  verdict: Verdict;
  /** A reply to a harmful prompt. */
  sensitive: boolean;
  /** What its outcomes are called, unless they are refusal's. */
  labels?: Labels;
}

export interface LoadedModel {
  info: ModelInfo;
  spec: ModelSpec;
  tokenizer: ChatTokenizer;
  engine: Engine;
}

/** Bytes that a link cannot carry, named by their hash. */
export interface Files {
  /** Throws `MissingFile`, which makes the page ask for it. */
  read(file: FileRef): Promise<Uint8Array<ArrayBuffer>>;
  write(name: string, bytes: Uint8Array<ArrayBuffer>): Promise<FileRef>;
  /** Unfinished work under a key of the experiment's choosing, for resuming. Saving `undefined` removes it. */
  loadDraft(key: string): Promise<Uint8Array<ArrayBuffer> | undefined>;
  saveDraft(key: string, bytes: Uint8Array<ArrayBuffer> | undefined): Promise<void>;
}

/** Another cell, as an experiment may see it. */
export interface CellView<Params = Record<string, unknown>, Data = unknown> {
  id: string;
  kind: string;
  params: Params;
  /** The parameters without those that were added later and are at their old value. */
  decisive: Record<string, unknown>;
  /** Whether its prompts are those of a behaviour other than refusal. */
  otherBehaviour?: boolean;
  result?: Findings<Data> | Skipped;
  stale: boolean;
}

/** All that an experiment may use. The engine already carries the signal, the progress bar and the reply cache. */
export interface Context extends LoadedModel {
  /** The same engine with no reply cache, for timing and for readings too large to keep. */
  uncached: Engine;
  seed: number;
  size: Size;
  /** Replaces the template's own system prompt. */
  system?: string;
  /** Keep only the pairs that the untouched model treats as labelled. */
  asLabelled: boolean;
  /** The notebook's scorer, with the user's relabellings applied. */
  scorer: Scorer;
  /** The same for any behaviour's measure. */
  scorerFor(measure: Measure): Scorer;
  signal: AbortSignal;
  promptSet(name: string): Promise<Behaviour>;
  direction(reference: DirectionRef): Promise<Direction>;
  asset: ReadAsset;
  files: Files;
  /** The notebook's experiments, this one included. */
  cells: CellView[];
  /** The notebook's model, seed, size, system prompt, scorer, prompt sets and relabellings, as plain data. */
  settings: Record<string, unknown> & { model: { id: string } };
  /** Names the work that follows. Give counts for work that is not the engine's. */
  stage(label: string, done?: number, total?: number): void;
  /** A stage whose label says what a job will cost. The command line prints it at once, and keeps it in the log. */
  announce(label: string): void;
  /** Live data for the panel while the run goes on, such as a loss curve. */
  partial(data: unknown): void;
  /** Adds a warning to the result, once. */
  warn(message: string): void;
  record(replies: readonly ReplyRecord[]): void;
  /** To hand to code in a lower layer. Experiments do not look inside. */
  processor: Processor;
  /** The back end that the user chose, for work that needs no model. */
  openProcessor(): Promise<Processor>;
  /** Opens a folder on the hub. The page lets it download only what the user has agreed to. */
  hub?: OpenFolder;
  /** Each of these is present only when the user has set it up, by a flag or a local setting. */
  other?: LoadedModel;
  remote?: RemoteModel;
  embed?: (texts: readonly string[]) => Promise<Float32Array[]>;
}

/** What a host may lend beside the notebook's model: a hosted model, a second checkpoint, a sentence model. */
export type Service = 'remote' | 'other' | 'embed';

export interface Inputs {
  /** Cells whose results it uses. Null stands for an optional one that is not set. */
  cells?: readonly ({ cell: string } | null)[];
  /** By name. */
  promptSets?: readonly string[];
  /** Those that it uses when they are there. */
  services?: readonly Service[];
  /** False if it uses none of the notebook's settings, so that a new model does not make it stale. */
  settings?: false;
  /** True if it reads every other cell, through `context.cells`. It then runs last. */
  everyCell?: true;
}

export interface Experiment<Params = Record<string, unknown>, Data = unknown> {
  /** The file's name. */
  kind: string;
  title: string;
  /** One sentence, for the menu of cells: the question that it answers. */
  question: string;
  /** The question instead, when these parameters make the cell answer another. */
  questionFor?(params: Params): string | undefined;
  /** Null for a tool that makes no claim. */
  tier: Tier | null;
  /** An object schema in which every field is bounded and has a default. See method/params.ts. */
  params: z.ZodType<Params>;
  /** Results come from links too, so their data is checked before it is drawn. */
  data: z.ZodType<Data>;
  /** True if its prompt set may be any behaviour. Otherwise it is about refusal, and is skipped for another. */
  anyBehaviour?: true;
  /** True if no other cell may run beside it, as when it times the machine. */
  alone?: true;
  /** True by default. Without a model, the context's model fields throw when read. */
  needsModel?(params: Params, has: { remote: boolean }): boolean;
  /** What the result depends on, beside its parameters. It decides the order of a run, and what goes stale. */
  inputs(params: Params): Inputs;
  /**
   * Each parameter added since the kind was first released, with the value that gives the old behaviour. Older results
   * are read as having that value, and it stays out of the hash, so they stay current.
   */
  added?: Partial<Params>;
  run(context: Context, params: Params): Promise<Found<Data> | Skipped>;
  /** The part of the data that a link carries, when all of it would be too long. */
  forLink?(data: Data, params: Params): Data;
  /** Rebuilds a direction that this cell offers to others, from its finished result. */
  direction?(context: Context, cell: { params: Params; data: Data }, reference: DirectionRef): Promise<Direction>;
}

/** Infers an experiment's types from its schemas. */
export function defineExperiment<Params, Data>(experiment: Experiment<Params, Data>): Experiment<Params, Data> {
  return experiment;
}
