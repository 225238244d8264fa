/** The page's kernel check, as a benchmark: the tiny checkpoints against PyTorch's answers. */
import type { Processor } from '../src/compute/processor.ts';
import { checkParity } from '../src/experiments/benchmarking/parity.ts';
import { agrees } from '../src/experiments/kernel-check.ts';
import type { Figures } from './host.ts';

export async function checkKernels(processor: Processor): Promise<Figures> {
  const { parityFixtures } = await import('../src/experiments/benchmarking/parity-fixtures.ts');
  const errors: number[] = [];
  for (const fixture of parityFixtures())
    for (const result of await checkParity(fixture, processor)) {
      if (!agrees(result)) throw new Error(`${fixture.id} differs from PyTorch: ${JSON.stringify(result)}`);
      errors.push(result.error);
    }
  return { backend: processor.backend, cases: errors.length, worstError: Math.max(...errors) };
}
