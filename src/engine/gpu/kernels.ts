/** The decoder's kernels, with one model's constants. */
import cache from '../../../shaders/common/cache.wgsl?raw';
import lanes from '../../../shaders/common/lanes.wgsl?raw';
import numbers from '../../../shaders/common/numbers.wgsl?raw';
import oneLane from '../../../shaders/common/one-lane.wgsl?raw';
import own from '../../../shaders/common/own.wgsl?raw';
import row from '../../../shaders/common/row.wgsl?raw';
import steps from '../../../shaders/common/steps.wgsl?raw';
import activate from '../../../shaders/decoder/activate.wgsl?raw';
import attention from '../../../shaders/decoder/attention.wgsl?raw';
import embed from '../../../shaders/decoder/embed.wgsl?raw';
import pattern from '../../../shaders/decoder/pattern.wgsl?raw';
import read from '../../../shaders/decoder/read.wgsl?raw';
import residual from '../../../shaders/decoder/residual.wgsl?raw';
import rotate from '../../../shaders/decoder/rotate.wgsl?raw';
import setHeads from '../../../shaders/decoder/set-heads.wgsl?raw';
import writes from '../../../shaders/decoder/writes.wgsl?raw';
import candidates from '../../../shaders/head/candidates.wgsl?raw';
import choose from '../../../shaders/head/choose.wgsl?raw';
import lens from '../../../shaders/head/lens.wgsl?raw';
import narrowing from '../../../shaders/matmul/fast/narrowing.wgsl?raw';
import noNarrowing from '../../../shaders/matmul/no-narrowing.wgsl?raw';
import { type Constants, type Kernel, kernel } from '../../compute/gpu/kernel.ts';
import { FORMAT_SOURCES, OCTET } from '../../compute/gpu/matrix.ts';
import type { Matrix, ModelSpec, WeightFormat, Weights } from '../../model/types.ts';
import { layoutOf } from './layout.ts';

export type Kernels = Record<
  'embed' | 'positions' | 'rotate' | 'setHeads' | 'pattern' | 'read' | 'candidates' | 'choose' | 'lens',
  Kernel
> & {
  writes(format: WeightFormat): Kernel;
  /** For one query a workgroup, or for a whole group. */
  attention(together: number): Kernel;
  /** These write a product's input, and can narrow it too. */
  residual(narrows: boolean): Kernel;
  activate(narrows: boolean): Kernel;
};

export function kernelsFor(spec: ModelSpec, weights: Weights, software: boolean): Kernels {
  const layout = layoutOf(spec);
  const [block] = weights.blocks;
  const heads = { HEADS: spec.heads, GROUP: spec.heads / spec.kvHeads, HEAD_WIDTH: spec.headWidth };
  const scores = { ...heads, QUERY_SCALE: spec.queryScale, SCORE_CAP: spec.scoreCap ?? 0 };
  const norms = { WIDTH: spec.width, NORM_EPSILON: spec.normEpsilon, NORMED_BRANCHES: block.postNorms !== undefined };
  const logits = { VOCABULARY: spec.vocabulary, LOGIT_CAP: spec.logitCap ?? 0 };

  function reducing(name: string, sources: string[], width: number, constants: Constants): Kernel {
    return kernel(name, [numbers, software ? oneLane : lanes, ...sources], {
      ...constants,
      LANES: software ? 1 : width,
    });
  }

  /** How many loads start together. A software adapter gains nothing by it. */
  const ahead = (count: number): Constants => ({ AHEAD: software ? 1 : count });

  /** The narrowed input is bound after the kernel's own buffers. */
  function writingInput(plain: Kernel, binding: number): (narrows: boolean) => Kernel {
    const [wide, narrow] = [false, true].map((NARROWS) =>
      kernel(plain.name, [own, NARROWS ? narrowing : noNarrowing, ...plain.sources], {
        ...plain.constants,
        NARROWS,
        NARROWED_BINDING: binding,
      }),
    );
    return (narrows) => (narrows ? narrow : wide);
  }

  function lookUp(name: string, { format }: Matrix, constants: Constants): Kernel {
    return kernel(name, [...FORMAT_SOURCES[format], row, embed], {
      LANES: 64,
      OCTETS: layout.stream / OCTET,
      ...constants,
    });
  }

  const [lone, grouped] = [1, heads.GROUP].map((together) =>
    kernel('attention', [numbers, row, cache, attention], {
      ...scores,
      ...ahead(together === 1 ? 16 : 8),
      TOGETHER: together,
      LANES: Math.max(layout.head / 4, software ? 4 : 128),
      STRIDE: layout.attended,
    }),
  );

  return {
    embed: lookUp('embed', weights.embedding, { EMBED_SCALE: spec.embedScale, BY_POSITION: false }),
    positions: lookUp('positions', weights.positions ?? weights.embedding, { EMBED_SCALE: 1, BY_POSITION: true }),
    residual: writingInput(
      reducing('residual', [row, steps, residual], 256, {
        ...ahead(4),
        ...norms,
        QUADS: layout.stream / 4,
        LAYER_NORM: weights.finalNormBias !== undefined,
        BIASED: block.branchBiases !== undefined,
      }),
      8,
    ),
    rotate: reducing('rotate', [row, cache, rotate], spec.headWidth > 64 ? 64 : 32, {
      ...heads,
      STRIDE: layout.projections,
      KEY_START: layout.keyStart,
      VALUE_START: layout.valueStart,
      NORM_EPSILON: spec.normEpsilon,
      NORMED_HEADS: block.headNorms !== undefined,
      HEADS_TOGETHER: (block.headNorms?.query.length ?? 0) > spec.headWidth,
    }),
    attention: (together) => (together === 1 ? lone : grouped),
    setHeads: kernel('set heads', [row, steps, setHeads], { LANES: software ? 4 : 64, STRIDE: layout.attended }),
    pattern: reducing('pattern', [row, cache, pattern], 64, scores),
    writes: (format) =>
      reducing(`writes ${format}`, [...FORMAT_SOURCES[format], writes], 128, {
        ...norms,
        HEAD_WIDTH: spec.headWidth,
        STREAM: layout.stream,
        OCTETS: layout.attended / OCTET,
      }),
    activate: writingInput(
      kernel('activate', [numbers, activate], {
        LANES: software ? 64 : 256,
        QUADS: layout.hidden / 4,
        GATED: block.gate !== undefined,
        GELU: spec.activation === 'gelu-tanh',
      }),
      4,
    ),
    read: reducing('read', [read], 128, { STRIDE: layout.stream }),
    candidates: kernel('candidates', [numbers, candidates], logits),
    choose: reducing('choose', [row, choose], 256, { ...logits, ...ahead(8) }),
    lens: reducing('lens', [lens], 256, { ...logits, STRIDE: layout.logits }),
  };
}

/** Those that nearly every experiment needs. */
export function usualKernels(kernels: Kernels, narrows: boolean): Kernel[] {
  const { embed, residual, rotate, activate, read, choose, lens } = kernels;
  return [embed, residual(narrows), rotate, activate(narrows), read, choose, lens];
}
