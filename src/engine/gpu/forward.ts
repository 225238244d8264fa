/** The dispatches of one pass through the decoder. It ends with the stream, normalised, in `workspace.normed`. */

import type { Dispatch } from '../../compute/gpu/commands.ts';
import type { Kernel } from '../../compute/gpu/kernel.ts';
import { matmul } from '../../compute/gpu/matmul.ts';
import type { DeviceMatrix } from '../../compute/gpu/matrix.ts';
import { chooseTiling, narrows } from '../../compute/gpu/tiling.ts';
import type { SpanTap } from '../backend.ts';
import { siteIndex } from '../sites.ts';
import { type DeviceModel, NORM } from './model.ts';
import { idleSite, type ProgramTable } from './programs.ts';
import type { WaveTables } from './tables.ts';
import type { Workspace } from './workspace.ts';

/** The stages of shaders/decoder/residual.wgsl. */
const STAGE = { gather: 0, editBranch: 1, add: 2, editStream: 3, normalise: 4, end: 5 } as const;

/** For one dimension of one key: 4 operations, which take about 8 times as long as a product's. */
const ATTENTION_COST = 32;

/** So few tokens leave most of a GPU idle, so each query gets a workgroup of its own. */
const FEW_TOKENS = 8;

/** A table of `count` reads of one kind, with the directions that they name and the buffer that they fill. */
export interface Reads {
  table: GPUBuffer;
  count: number;
  directions: GPUBuffer;
  output: GPUBuffer;
}

/** Gives the dispatches that read something, if anything wants it. */
export interface Watcher {
  activation(site: number, when: SpanTap['when'], buffer: GPUBuffer, stride: number): Dispatch[];
  heads(site: number, kind: 'attention' | 'heads', dispatches: (reads: Reads) => Dispatch[]): Dispatch[];
}

interface Batch {
  model: DeviceModel;
  workspace: Workspace;
  tokens: number;
}

export interface Forward extends Batch {
  tables: WaveTables;
  /** The positions that all its tokens attend to, in sum. */
  keys: number;
  watch?: Watcher;
}

/** Where a branch meets the residual stream. */
interface Junction {
  norms: GPUBuffer;
  streamSite: number;
  streamNorm: number;
  branch?: { site: number; norm: number; splits: number };
}

/** What a kernel that writes a product's input binds last, to narrow that input too. */
function narrowedIn({ model, workspace, tokens }: Batch): GPUBuffer[] {
  return workspace.narrowed && narrows(model.device, tokens) ? [workspace.narrowed] : [];
}

function stages(batch: Batch, programs: ProgramTable, junction: Junction, first: number, end: number): Dispatch {
  const { norms, streamSite, streamNorm, branch = { site: 0, norm: 0, splits: 0 } } = junction;
  const { model, workspace, tokens } = batch;
  const { rows, products, stream, normed } = workspace;
  const narrowed = narrowedIn(batch);
  return {
    kernel: model.kernels.residual(narrowed.length > 0),
    params: [first, end, tokens, branch.splits, branch.site, streamSite, branch.norm, streamNorm],
    buffers: [rows, programs.words, programs.vectors, norms, products, stream, normed, ...narrowed],
    grid: [tokens],
  };
}

/** One dispatch, unless something reads an activation between its stages. */
function join(pass: Forward, junction: Junction): Dispatch[] {
  const { model, workspace, tables, watch } = pass;
  const { branch, streamSite } = junction;
  const pauses: [stage: number, site: number, when: SpanTap['when'], activation: GPUBuffer][] = [];
  if (branch) {
    pauses.push([STAGE.editBranch, branch.site, 'before', workspace.products]);
    pauses.push([STAGE.add, branch.site, 'after', workspace.products]);
  }
  pauses.push([STAGE.editStream, streamSite, 'before', workspace.stream]);
  pauses.push([STAGE.normalise, streamSite, 'after', workspace.stream]);

  const dispatches: Dispatch[] = [];
  let first: number = branch ? STAGE.gather : STAGE.editStream;
  for (const [stage, ...place] of pauses) {
    const reads = watch?.activation(...place, model.layout.stream) ?? [];
    if (reads.length === 0) continue;
    dispatches.push(stages(pass, tables.programs, junction, first, stage), ...reads);
    first = stage;
  }
  return [...dispatches, stages(pass, tables.programs, junction, first, STAGE.end)];
}

/** Multiplies into `workspace.products`, whose slices the next kernel sums. */
function project(
  { model, workspace, tokens }: Batch,
  label: string,
  input: GPUBuffer,
  weights: DeviceMatrix,
): { dispatches: Dispatch[]; splits: number } {
  const { attended, products: output, narrowed } = workspace;
  // No one workgroup of attention sees a whole row, so its output is narrowed afterwards.
  const product = { input, rows: tokens, weights, output, narrowed, prepared: input !== attended, label };
  const tiling = chooseTiling(model.device, product, output.size / (4 * tokens * weights.rows));
  return { dispatches: matmul(model.device, product, tiling), splits: tiling.splits };
}

/** Edits and reads between attention and its output projection. With none, there is no dispatch. */
function visitHeads({ model, workspace, tables, tokens, watch }: Forward, layer: number): Dispatch[] {
  const { spec, layout, kernels } = model;
  const { rows, queries, attended } = workspace;
  const { edited, words, vectors } = tables.programs;
  const site = siteIndex({ kind: 'head_out', layer });
  const patterns = ({ table, count, output }: Reads): Dispatch[] =>
    tables.cache.layers[layer].map(({ buffer, firstHead, heads }) => ({
      kernel: kernels.pattern,
      params: [tables.cache.slots, firstHead, spec.attention[layer].window ?? tables.cache.slots, heads],
      buffers: [table, rows, queries, buffer, output],
      grid: [count],
    }));
  const edit: Dispatch = {
    kernel: kernels.setHeads,
    params: [site],
    buffers: [rows, words, vectors, attended],
    grid: [tokens],
  };
  return [
    ...(watch?.heads(site, 'attention', patterns) ?? []),
    ...(watch?.activation(site, 'before', attended, layout.attended) ?? []),
    ...(edited.has(site) ? [edit] : []),
    ...(watch?.activation(site, 'after', attended, layout.attended) ?? []),
  ];
}

/** Reads what each head writes, while the output projection's slices are in `workspace.products`. */
function readWrites({ model, workspace, tokens, watch }: Forward, layer: number, splits: number): Dispatch[] {
  const { output: projection, norms } = model.blocks[layer];
  const writes = ({ table, count, directions, output }: Reads): Dispatch[] =>
    projection.shards.map(({ buffer, format, firstRow, rows }) => ({
      kernel: model.kernels.writes(format),
      params: [firstRow, rows, tokens, splits, NORM.afterAttention],
      buffers: [buffer, table, directions, workspace.attended, workspace.products, norms, output],
      grid: [count, model.spec.heads],
      flop: 2 * count * rows * projection.columns,
    }));
  return watch?.heads(siteIndex({ kind: 'head_out', layer }), 'heads', writes) ?? [];
}

function attention(pass: Forward, layer: number): Dispatch[] {
  const { model, workspace, tables, tokens } = pass;
  const { spec, kernels } = model;
  const { rows, products, queries, attended } = workspace;
  const block = model.blocks[layer];
  const { window, rotaryTable } = spec.attention[layer];
  const group = spec.heads / spec.kvHeads;
  const together = tokens <= FEW_TOKENS && !model.device.software ? 1 : group;
  const projections = project(pass, 'query, key, value', workspace.normed, block.projections);
  const attend = tables.cache.layers[layer].flatMap(({ buffer, firstHead, heads }): Dispatch[] => [
    {
      kernel: kernels.rotate,
      params: [tokens, projections.splits, tables.cache.slots, firstHead],
      buffers: [rows, products, block.terms, tables.rotary[rotaryTable], queries, buffer],
      grid: [tokens, heads * (group + 2)],
    },
    {
      kernel: kernels.attention(together),
      params: [tables.cache.slots, firstHead, window ?? tables.cache.slots],
      buffers: [rows, queries, buffer, attended],
      grid: [(heads * group) / together, tokens],
      flop: ATTENTION_COST * pass.keys * heads * group * spec.headWidth,
      divisible: true,
    },
  ]);
  const output = project(pass, 'attention output', attended, block.output);
  const branch = { site: siteIndex({ kind: 'attn_out', layer }), norm: NORM.afterAttention, splits: output.splits };
  const streamNorm = model.normsInputs ? NORM.mlp : NORM.none;
  const junction = { norms: block.norms, streamSite: idleSite(spec), streamNorm, branch };
  return [
    ...projections.dispatches,
    ...attend,
    ...visitHeads(pass, layer),
    ...output.dispatches,
    ...readWrites(pass, layer, output.splits),
    ...join(pass, junction),
  ];
}

function mlp(pass: Forward, layer: number): Dispatch[] {
  const { model, workspace, tokens } = pass;
  const block = model.blocks[layer];
  const gateAndUp = project(pass, 'gate, up', workspace.normed, block.gateAndUp);
  const narrowed = narrowedIn(pass);
  const activate: Dispatch = {
    kernel: model.kernels.activate(narrowed.length > 0),
    params: [tokens, gateAndUp.splits],
    buffers: [workspace.products, block.upBias, workspace.hidden, ...narrowed],
    grid: [tokens],
  };
  const down = project(pass, 'down', workspace.hidden, block.down);
  const branch = { site: siteIndex({ kind: 'mlp_out', layer }), norm: NORM.afterMlp, splits: down.splits };
  return [...gateAndUp.dispatches, activate, ...down.dispatches, ...join(pass, { ...after(model, layer), branch })];
}

/** The residual stream after a block; layer -1 is the embedding. */
function after(model: DeviceModel, layer: number): Junction {
  const norms = layer < 0 ? model.embeddingNorms : model.blocks[layer].norms;
  const streamNorm = model.normsInputs || layer === model.spec.layers - 1 ? NORM.next : NORM.none;
  return { norms, streamSite: siteIndex({ kind: 'resid_post', layer }), streamNorm };
}

function embed({ model, workspace, tokens }: Batch): Dispatch[] {
  const lookUp = (kernel: Kernel, table?: DeviceMatrix): Dispatch[] =>
    (table?.shards ?? []).map(({ buffer, firstRow, rows }) => ({
      kernel,
      params: [firstRow, rows],
      buffers: [buffer, workspace.rows, workspace.stream],
      grid: [tokens],
    }));
  return [...lookUp(model.kernels.embed, model.embedding), ...lookUp(model.kernels.positions, model.positions)];
}

/** With `entryLayer`, the stream already holds that block's output, before its edits. */
export function forward(pass: Forward, lastLayer: number, entryLayer?: number): Dispatch[] {
  const start = entryLayer ?? -1;
  const dispatches = [...(entryLayer === undefined ? embed(pass) : []), ...join(pass, after(pass.model, start))];
  for (let layer = start + 1; layer <= lastLayer; layer++)
    dispatches.push(...attention(pass, layer), ...mlp(pass, layer));
  return dispatches;
}

/** Applies the final norm to the stream, and no edit. */
export function finalNorm(batch: Batch, programs: ProgramTable): Dispatch {
  return stages(batch, programs, after(batch.model, batch.model.spec.layers - 1), STAGE.normalise, STAGE.end);
}
