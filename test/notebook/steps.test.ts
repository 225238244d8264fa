import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runSteps } from '../../src/notebook/steps.ts';

const plans = fc.array(
  fc.record({ needs: fc.uniqueArray(fc.nat(7), { maxLength: 2 }), alone: fc.boolean(), ticks: fc.nat(6) }),
  {
    maxLength: 8,
  },
);

test('steps wait for their needs, keep to the limit, and are told of in order', async () => {
  let overlaps = 0;
  const property = fc.asyncProperty(plans, fc.integer({ min: 1, max: 3 }), async (plan, atOnce) => {
    const [running, ended, told] = [new Set(), new Set(), []];
    const steps = plan.map(({ needs, alone, ticks }, i) => ({
      id: `${i}`,
      needs: needs.filter((need) => need < i).map(String),
      alone,
      async run(onEvent) {
        running.add(this);
        overlaps += running.size - 1;
        expect(running.size).toBeLessThanOrEqual([...running].some((step) => step.alone) ? 1 : atOnce);
        expect(this.needs.filter((need) => !ended.has(need))).toEqual([]);
        onEvent(`start ${i}`);
        for (let tick = 0; tick < 5 * ticks; tick++) await null;
        onEvent(`end ${i}`);
        running.delete(this);
        ended.add(this.id);
      },
    }));
    await runSteps(steps, { atOnce, onEvent: (event) => told.push(event) });
    expect(told).toEqual(plan.flatMap((_, i) => [`start ${i}`, `end ${i}`]));
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
  expect(overlaps).toBeGreaterThan(0);
});

test('cancelling keeps what a step that ran ahead had finished, and starts no other', async () => {
  const [cancel, told] = [new AbortController(), []];
  const step = (id, run) => ({ id, needs: [], alone: false, run });
  const untilCancelled = (_, signal) =>
    new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));
  const steps = [
    step('slow', untilCancelled),
    step('quick', async (onEvent) => {
      for (const event of [10, 50, 90, 'result']) onEvent(event);
    }),
    step('last', (onEvent, signal) => {
      onEvent('unfinished');
      setTimeout(() => cancel.abort());
      return untilCancelled(onEvent, signal);
    }),
    step('never', () => expect.unreachable()),
  ];
  const options = {
    atOnce: 2,
    signal: cancel.signal,
    isPassing: Number.isFinite,
    onEvent: (event) => told.push(event),
  };
  await expect(runSteps(steps, options)).rejects.toThrow(/abort/i);
  expect(told).toEqual([90, 'result']);
});
