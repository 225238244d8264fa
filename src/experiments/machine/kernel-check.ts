import { format, max } from 'd3';
import { z } from 'zod';
import { BACKENDS } from '../../compute/processor.ts';
import { defineExperiment, type Gate } from '../types.ts';

const params = z.strictObject({});

const checkedCase = z.object({
  model: z.string().max(40),
  name: z.string().max(60),
  error: z.number().min(0),
  sameTokens: z.boolean(),
});

const data = z.object({ backend: z.enum(BACKENDS), cases: z.array(checkedCase).min(1).max(500) });

export type KernelCheckParams = z.infer<typeof params>;
export type KernelCheckData = z.infer<typeof data>;
export type CheckedCase = z.infer<typeof checkedCase>;

/** Relative error. Rounding in f32 stays well under it. */
export const TOLERANCE = 1e-4;

export function agrees({ error, sameTokens }: Omit<CheckedCase, 'model'>): boolean {
  return error < TOLERANCE && sameTokens;
}

function gatesOf(cases: readonly CheckedCase[]): Gate[] {
  const worst = max(cases, ({ error }) => error) ?? 0;
  const same = cases.filter(({ sameTokens }) => sameTokens).length;
  return [
    {
      name: 'Numbers match',
      passed: worst < TOLERANCE,
      detail: `worst error ${format('.1e')(worst)}, limit ${format('.0e')(TOLERANCE)}`,
    },
    { name: 'Greedy tokens are equal', passed: same === cases.length, detail: `${same} of ${cases.length}` },
  ];
}

export default defineExperiment({
  kind: 'kernel-check',
  title: 'Kernel check',
  question: 'Does this machine give PyTorch’s answers?',
  tier: null,
  params,
  data,
  inputs: () => ({ settings: false }),
  alone: true,
  needsModel: () => false,

  async run(context) {
    context.stage('Fetching the test models');
    const [processor, { checkParity }, { parityFixtures }] = await Promise.all([
      context.openProcessor(),
      import('./steps/parity.ts'),
      import('./steps/parity-fixtures.ts'),
    ]);
    const fixtures = parityFixtures();
    const cases: CheckedCase[] = [];
    for (const [index, fixture] of fixtures.entries()) {
      context.stage('Checking against PyTorch', index, fixtures.length);
      const results = await checkParity(fixture, processor, context.signal);
      cases.push(...results.map((result) => ({ model: fixture.id, ...result })));
    }

    const { backend } = processor;
    const subject = backend === 'webgpu' ? 'WebGPU' : 'The CPU';
    const failed = cases.filter((item) => !agrees(item)).length;
    return {
      finding:
        failed === 0
          ? `${subject} gives PyTorch’s answers in all ${cases.length} cases`
          : `${subject} differs from PyTorch in ${failed} of ${cases.length} cases`,
      summary: { casesChecked: cases.length, casesFailed: failed },
      data: { backend, cases },
      gates: gatesOf(cases),
      warnings:
        failed === 0
          ? []
          : ['Do not trust this back end here. Use the other one, or update the browser and the graphics driver.'],
    };
  },
});
