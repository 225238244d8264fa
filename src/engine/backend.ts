import type { ModelSpec, Weights } from '../model/types.ts';
import type { Columns } from './sites.ts';
import type { ActivationRead, LensRead, Sampling } from './types.ts';

/**
 * Addition and ablation, in one form: `h += (shift - scale (h·vector)) vector`, at positions `from` up to `to`.
 * An addition has shift 1 and scale 0. An ablation is one step a basis vector: scale α, shift α (target·vector).
 */
export interface LinearStep {
  vector: Float32Array;
  scale: number;
  shift: number;
  from: number;
  /** Not included. It may be infinite. */
  to: number;
}

/** `h[columns] = values`, which hold one row for all positions, or one for each from `from` up to `to`. */
export interface SetStep {
  values: Float32Array;
  columns: Columns;
  from: number;
  to: number;
}

export type EditStep = LinearStep | SetStep;

/** The steps to take at each site, in order: `[siteIndex][step]`. Equal programs, and equal vectors, are one object. */
export type Program = readonly (readonly EditStep[])[];

/** Consecutive slots of the key-value cache. A slot holds one position, for every layer. */
export interface Slots {
  start: number;
  length: number;
}

/** Where a row lives in the cache, and its edits. Position p is in `shared` while p < shared.length, and then in `own`. */
export interface Sequence {
  shared: Slots;
  own: Slots;
  program: Program;
}

/** What a pass can read. Each comment gives one row. */
export type PassRead =
  | { kind: 'vectors'; columns: Columns }
  | Extract<ActivationRead, { kind: 'projections' }>
  /** At `head_out`: `[heads][keys]`, from the head `firstHead`. */
  | { kind: 'attention'; firstHead: number; heads: number; keys: number }
  /** At `head_out`, after its edits: `[heads]`, what each adds to `attn_out` along this direction. */
  | { kind: 'heads'; direction: Float32Array };

/** The part of a tap that falls in a span: it reads the span's last `count` positions. */
export interface SpanTap {
  site: number;
  when: 'before' | 'after';
  count: number;
  read: PassRead;
}

/** Consecutive positions of one row. Its earlier positions are in the cache, or in an earlier span of the same pass. */
export interface Span {
  sequence: Sequence;
  position: number;
  tokens: readonly number[];
  taps: readonly SpanTap[];
  /** Tokens whose log-probabilities are wanted, one at each of its last positions, if the back end `scores`. */
  score?: readonly number[];
  /** Present when the next token is wanted. */
  choose?: { sampling?: Sampling };
}

/** One trip through the blocks, for spans packed end to end. */
export interface Pass {
  spans: readonly Span[];
  /**
   * Skips the blocks up to `layer`: the pass starts from these `[tokens][width]` residuals, before that site's edits.
   * Rows with one prompt share their residuals, as the same objects.
   */
  entry?: { layer: number; residuals: readonly Float32Array[] };
  /** The last block needed. */
  lastLayer: number;
}

export interface SpanOutput {
  /** `[tap][count * columns]`. */
  readings: Float32Array[];
  scores?: Float32Array;
  next?: number;
}

/** A sequence about to take `token` as its input at `position`. Its `own` slots have room for every step asked. */
export interface DecodeRow {
  sequence: Sequence;
  position: number;
  token: number;
  sampling?: Sampling;
}

/** Stands for a chosen token when the logits were not finite. */
export const NON_FINITE_TOKEN = -1;

/** Rows that live in the key-value cache together. A short interactive wave may open while a long one waits. */
export interface Wave {
  prefill(pass: Pass): Promise<SpanOutput[]>;
  /** Takes `steps` steps without stopping, and gives the tokens chosen: `[row][step]`. */
  decode(rows: readonly DecodeRow[], steps: number): Promise<number[][]>;
  close(): void;
}

/** How much a back end takes at once, within its memory budget. */
export interface Capacity {
  /** Cache slots in a wave. A single longer sequence is still tried. */
  slots: number;
  /** Tokens in a pass, and rows in a decode. */
  tokens: number;
  /** How many blocks a token goes through in the time that it takes to read its residual out and send it back. 0 by default. */
  blocksAMove?: number;
  /** Whether a pass can `score` tokens, which spares their residuals the trip to the host and back to `lens`. */
  scores?: true;
  /** Decode steps worth taking for this many rows before looking at the tokens. */
  steps(rows: number): number;
}

/**
 * A token is the first argmax of the logits or, when sampling, of `logit / temperature + gumbel(seed, position, token)`,
 * where `position` is the input's. See sampling.ts.
 */
export interface Backend {
  readonly spec: ModelSpec;
  readonly weights: Weights;
  capacity(): Capacity;
  open(sequences: readonly Sequence[]): Promise<Wave>;
  /** Reads `[rows][width]` residuals through the output head, and gives `[rows * columns]`. */
  lens(residuals: Float32Array, read: LensRead): Promise<Float32Array>;
  /** KL(reference ‖ residuals) of each row's next-token distributions. */
  divergence(residuals: Float32Array, reference: Float32Array): Promise<Float32Array>;
  close(): Promise<void>;
}

/** The back end has recovered, by rebuilding its device or shrinking its capacity. Unfinished rows should be planned again. */
export class Interrupted extends Error {
  override name = 'Interrupted';
}
