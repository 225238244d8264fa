/** The output head: choosing tokens, and the logit lens. Logits stay on the device, a few rows at a time. */
import { range } from 'd3';
import { withArena } from '../../compute/gpu/arena.ts';
import { type Dispatch, submit } from '../../compute/gpu/commands.ts';
import { floatBits } from '../../compute/gpu/kernel.ts';
import { matmul, tileCount } from '../../compute/gpu/matmul.ts';
import { chooseTiling } from '../../compute/gpu/tiling.ts';
import type { DecodeRow } from '../backend.ts';
import { splitRows } from '../batches.ts';
import type { LensRead } from '../types.ts';
import { finalNorm } from './forward.ts';
import { packRows } from './layout.ts';
import type { DeviceModel } from './model.ts';
import { uploadPrograms } from './programs.ts';
import type { Workspace } from './workspace.ts';

/** A divergence takes two residuals for each reading: the edited one, then its reference. */
export type Reduction = LensRead | { kind: 'divergence' };
type Kind = Reduction['kind'] | 'scores';

/** As shaders/head/lens.wgsl numbers them. */
const KINDS: Kind[] = ['logits', 'top', 'logprobs', 'entropy', 'divergence', 'scores'];

export interface Choice {
  rows: readonly DecodeRow[];
  /** The rows' normalised residuals, their table, and where their tokens go. */
  input: GPUBuffer;
  table: GPUBuffer;
  chosen: GPUBuffer;
}

export function chooseTokens(
  model: DeviceModel,
  { scratch, narrowed }: Workspace,
  { rows, input, table, chosen }: Choice,
): Dispatch[] {
  const { device, head, kernels } = model;
  const tiling = chooseTiling(device, { rows: rows.length, weights: head }, 1);
  const fused = tiling.kind === 'tile' && rows.every(({ sampling }) => !sampling?.temperature);
  const quads = fused ? tileCount(head.shards, tiling) : head.rows / 4;
  const atOnce = Math.floor(scratch.size / (16 * quads));
  return range(0, rows.length, atOnce).flatMap((skip): Dispatch[] => {
    const count = Math.min(atOnce, rows.length - skip);
    const product = { input, rows: count, skip, weights: head, output: scratch, narrowed, label: 'head' };
    return [
      ...(fused ? matmul(device, { ...product, ending: kernels.candidates }, tiling) : matmul(device, product)),
      {
        kernel: kernels.choose,
        params: [skip, quads, Number(fused)],
        buffers: [scratch, table, chosen],
        grid: [count],
      },
    ];
  });
}

export interface Lens {
  kind: Kind;
  readings: number;
  columns: number;
  /** Normalised residuals, the tokens that are asked about, and room for `[readings][columns]`. */
  input: GPUBuffer;
  tokens: GPUBuffer;
  output: GPUBuffer;
}

/** As many readings at a time as the scratch buffer has room for their logits. */
export function throughHead(
  { device, head, layout, kernels }: DeviceModel,
  { scratch, narrowed }: Workspace,
  { kind, readings, columns, input, tokens, output }: Lens,
): Dispatch[] {
  const rowsEach = kind === 'divergence' ? 2 : 1;
  const atOnce = Math.floor(scratch.size / 4 / layout.logits / rowsEach);
  return range(0, readings, atOnce).flatMap((first): Dispatch[] => {
    const count = Math.min(atOnce, readings - first);
    const [rows, skip] = [count * rowsEach, first * rowsEach];
    return [
      ...matmul(device, { input, rows, skip, weights: head, output: scratch, narrowed, label: 'head' }),
      {
        kernel: kernels.lens,
        params: [KINDS.indexOf(kind), columns, floatBits(Number.NaN), first],
        buffers: [scratch, tokens, output],
        grid: [count],
      },
    ];
  });
}

function columnsOf(reduction: Reduction, vocabulary: number): number {
  if (reduction.kind === 'logits') return vocabulary;
  if (reduction.kind === 'top') return 2 * reduction.k;
  return reduction.kind === 'logprobs' ? reduction.tokens.length : 1;
}

/** `residuals` is `[rows][width]`. Gives `[readings * columns]`. */
export function readLens(
  model: DeviceModel,
  workspace: Workspace,
  residuals: Float32Array,
  reduction: Reduction,
): Promise<Float32Array> {
  const { device, spec, layout } = model;
  const { stream, normed, scratch } = workspace;
  const rowsEach = reduction.kind === 'divergence' ? 2 : 1;
  const columns = columnsOf(reduction, spec.vocabulary);
  const readings = residuals.length / spec.width / rowsEach;
  const inRound = Math.max(1, Math.floor(Math.min(readings, workspace.tokens / rowsEach, scratch.size / 4 / columns)));

  return withArena(device, async (arena) => {
    const noEdits = uploadPrograms(arena, spec, []);
    const tokens = arena.upload(Uint32Array.from(reduction.kind === 'logprobs' ? reduction.tokens : []));
    const output = arena.buffer(4 * inRound * columns);
    const values = new Float32Array(readings * columns);
    for (const start of range(0, readings, inRound)) {
      const count = Math.min(inRound, readings - start);
      const rows = residuals.subarray(start * rowsEach * spec.width, (start + count) * rowsEach * spec.width);
      device.write(stream, spec.width === layout.stream ? rows : packRows(splitRows(rows, spec.width), layout.stream));
      await submit(device, [
        finalNorm({ model, workspace, tokens: count * rowsEach }, noEdits),
        ...throughHead(model, workspace, {
          kind: reduction.kind,
          readings: count,
          columns,
          input: normed,
          tokens,
          output,
        }),
      ]);
      values.set(new Float32Array(await device.read(output, 4 * count * columns)), start * columns);
    }
    return values;
  });
}
