/** Divides the memory budget between a pass's activations and the cache. */
import { sum } from 'd3';
import { Arena } from '../../compute/gpu/arena.ts';
import { narrowedBytes } from '../../compute/gpu/matmul.ts';
import type { DeviceModel } from './model.ts';
import { ROW_BYTES } from './rows.ts';

/** The buffers of one pass, each `[tokens][...]`. They are allocated once and never grow. */
export interface Workspace {
  arena: Arena;
  tokens: number;
  /** Cache slots that fit in what is left of the budget. */
  slots: number;
  rows: GPUBuffer;
  stream: GPUBuffer;
  normed: GPUBuffer;
  queries: GPUBuffer;
  attended: GPUBuffer;
  hidden: GPUBuffer;
  /** The output of each product in a block, in slices that the next kernel sums. */
  products: GPUBuffer;
  /** A product's input in f16, in `fast` precision. */
  narrowed?: GPUBuffer;
  /** Logits, and readings on their way out. */
  scratch: GPUBuffer;
}

/** Longer passes make Cancel wait. A quick GPU takes `stature` times as many, up to `largest`, or it would wait on the host. */
const MOST_TOKENS = { software: 256, hardware: 2048, largest: 8192 };
const MOST_SCRATCH_BYTES = 32 * 2 ** 20;

export function slotBytes({ spec, layout }: DeviceModel): number {
  return spec.layers * spec.kvHeads * 2 * layout.head * 4;
}

export function allocateWorkspace(model: DeviceModel, budget: number, stature: number): Workspace {
  const { device, spec, layout } = model;
  const widths = {
    rows: ROW_BYTES / 4,
    stream: layout.stream,
    normed: layout.stream,
    queries: spec.heads * layout.head,
    attended: layout.attended,
    hidden: layout.hidden,
    products: Math.max(layout.stream, layout.projections, 2 * layout.hidden),
    narrowed:
      device.arithmetic === 'f32' ? 0 : narrowedBytes(1, Math.max(layout.stream, layout.attended, layout.hidden)) / 4,
  };
  const affordable =
    Math.min(budget / 4 / sum(Object.values(widths)), device.maxBufferBytes / Math.max(...Object.values(widths))) / 4;
  const most = device.software ? MOST_TOKENS.software : Math.min(stature * MOST_TOKENS.hardware, MOST_TOKENS.largest);
  // A divergence compares two tokens.
  const tokens = Math.max(2, Math.floor(Math.min(affordable, most)));
  const scratchBytes = Math.min(
    budget / 32,
    device.maxBufferBytes,
    stature * MOST_SCRATCH_BYTES,
    4 * tokens * layout.logits,
  );

  // It holds at least two rows of logits, or one row of any reading: a head's attention is as long as the context.
  const keys = Math.min(spec.contextLimit, device.maxBufferBytes / 4);
  const leastScratchBytes = 4 * Math.max(2 * layout.logits, layout.stream, layout.attended, keys);

  const arena = new Arena(device);
  const perToken = (name: keyof typeof widths): GPUBuffer => arena.buffer(4 * tokens * widths[name]);
  const buffers = {
    rows: perToken('rows'),
    stream: perToken('stream'),
    normed: perToken('normed'),
    queries: perToken('queries'),
    attended: perToken('attended'),
    hidden: perToken('hidden'),
    products: perToken('products'),
    ...(widths.narrowed > 0 && { narrowed: perToken('narrowed') }),
    scratch: arena.buffer(Math.max(scratchBytes, leastScratchBytes)),
  };
  // Reading the scratch buffer out takes two more of its size, and the tables of a wave or a pass take about one.
  const left = budget - arena.bytes - 3 * buffers.scratch.size;
  const slots = Math.floor(Math.min(left / slotBytes(model), device.maxBufferBytes / (8 * layout.head)));
  return { arena, tokens, slots: Math.max(1, slots), ...buffers };
}
