/** The output head: choosing tokens, and the logit lens. Logits stay on the device, a few rows at a time. */
import { range } from 'd3';
import { withArena } from '../../compute/gpu/arena.ts';
import { type Dispatch, submit } from '../../compute/gpu/commands.ts';
import { floatBits } from '../../compute/gpu/kernel.ts';
import { matmul, tileCount } from '../../compute/gpu/matmul.ts';
import { chooseTiling } from '../../compute/gpu/tiling.ts';
import type { DecodeRow } from '../backend.ts';
import type { LensRead } from '../types.ts';
import { finalNorm } from './forward.ts';
import { packRows } from './layout.ts';
import type { DeviceModel } from './model.ts';
import { uploadPrograms } from './programs.ts';
import type { Workspace } from './workspace.ts';

/** A divergence takes two residuals for each reading: the edited one, then its reference. */
export type Reduction = LensRead | { kind: 'divergence' };

/** As shaders/head/lens.wgsl numbers them. */
const KINDS: Reduction['kind'][] = ['logits', 'top', 'logprobs', 'entropy', 'divergence'];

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

/** From `normed` into `scratch`. */
export function logitsOf(
  { device, head }: DeviceModel,
  { normed, scratch, narrowed }: Workspace,
  rows: number,
): Dispatch[] {
  return matmul(device, { input: normed, rows, weights: head, output: scratch, narrowed, label: 'head' });
}

function columnsOf(reduction: Reduction, vocabulary: number): number {
  if (reduction.kind === 'logits') return vocabulary;
  if (reduction.kind === 'top') return 2 * reduction.k;
  return reduction.kind === 'logprobs' ? reduction.tokens.length : 1;
}

/** Gives `[readings * columns]`. */
export function readLens(
  model: DeviceModel,
  workspace: Workspace,
  residuals: readonly Float32Array[],
  reduction: Reduction,
): Promise<Float32Array> {
  const { device, spec, layout } = model;
  const { stream, scratch } = workspace;
  const rowsEach = reduction.kind === 'divergence' ? 2 : 1;
  const columns = columnsOf(reduction, spec.vocabulary);
  const readings = residuals.length / rowsEach;
  const fitting = Math.min(workspace.tokens, scratch.size / 4 / Math.max(layout.logits, columns));
  const atOnce = Math.max(1, Math.min(readings, Math.floor(fitting / rowsEach)));

  return withArena(device, async (arena) => {
    const noEdits = uploadPrograms(arena, spec, []);
    const tokens = arena.upload(Uint32Array.from(reduction.kind === 'logprobs' ? reduction.tokens : []));
    const output = arena.buffer(4 * atOnce * columns);
    const values = new Float32Array(readings * columns);
    for (const first of range(0, readings, atOnce)) {
      const count = Math.min(atOnce, readings - first);
      const rows = residuals.slice(first * rowsEach, (first + count) * rowsEach);
      device.write(stream, packRows(rows, layout.stream));
      await submit(device, [
        finalNorm({ model, workspace, tokens: rows.length }, noEdits),
        ...logitsOf(model, workspace, rows.length),
        {
          kernel: model.kernels.lens,
          params: [KINDS.indexOf(reduction.kind), columns, floatBits(Number.NaN)],
          buffers: [scratch, tokens, output],
          grid: [count],
        },
      ]);
      values.set(new Float32Array(await device.read(output, 4 * count * columns)), first * columns);
    }
    return values;
  });
}
