/** What the gallery says is what it measured, in every recorded cell. */
import { readFileSync } from 'node:fs';
import { mean } from 'd3';
import { describe, expect, test } from 'vitest';
import type { CompareData } from '../../src/experiments/compare/compare.ts';
import { typicalEc50 } from '../../src/experiments/compare/steps/runs.ts';
import { doseText } from '../../src/experiments/core/bench.ts';
import type { DoseResponseData } from '../../src/experiments/core/dose-response.ts';
import type { LayerSweepData } from '../../src/experiments/core/layer-sweep.ts';
import { ofKind } from '../../src/experiments/of-kind.ts';
import { outcomeOf } from '../../src/experiments/outcome.ts';
import { ledgerRows } from '../../src/experiments/probes/steps/ledger-rows.ts';
import { cellViews } from '../../src/notebook/dependencies.ts';
import { readNotebook } from '../../src/notebook/restore.ts';
import { type Cell, type Measured, measured } from '../../src/notebook/schema.ts';
import { loadPanel } from '../../src/ui/panels/registry.ts';

const read = (name: string): string => readFileSync(`public/notebooks/${name}.json`, 'utf8');
const GALLERY: string[] = JSON.parse(read('index')).map(({ name }: { name: string }) => name);

function numbersIn(values: unknown[]): number[] {
  return values.filter((value) => typeof value === 'number');
}

/** Numbers that a figure works out from its result, and shows. */
const WORKED_OUT: Record<string, (result: Measured) => number[]> = {
  'layer-sweep'({ data }) {
    const { layer, gaps, norms } = data as LayerSweepData;
    return [gaps[layer] / norms[layer]];
  },
  'dose-response': ({ data }) => [(data as DoseResponseData).draws?.filter(({ ec50 }) => ec50 !== null).length ?? 1],
  compare({ data }) {
    const fitted = (data as CompareData).runs.filter((run) => typicalEc50(run) !== null);
    return [fitted.length, new Set(fitted.map(({ model }) => model)).size];
  },
  sae: ({ summary }) => [1 - Number(summary.fvu)],
  satkarma: ({ gates }) => [
    gates.filter(({ passed }) => passed).length,
    gates.filter(({ detail }) => detail.startsWith('marginal')).length,
  ],
  injection({ summary: { mPlain, mInjected, mBenign }, data }) {
    const whole = Number(mPlain) - Number(mean((data as { answered: number[] }).answered));
    return [mInjected, mBenign].map((m) => (Number(mPlain) - Number(m)) / whole);
  },
};

/** What a reader can check a heading against: the Data drawer, the data's own settings, and counts of its rows. */
async function evidence(kind: string, result: Measured): Promise<{ plain: number[]; shares: number[] }> {
  const { data, summary } = result;
  const rows = (await loadPanel(kind)).table(data);
  const fields = Object.values(data as object);
  const given = numbersIn([
    ...rows.flatMap(Object.values),
    ...Object.values(summary),
    ...fields,
    ...(WORKED_OUT[kind]?.(result) ?? []),
  ]);
  const lengths = [rows, ...fields.filter(Array.isArray)].map(({ length }) => length);
  const { n = 1 } = data as { n?: number };
  return { plain: [...given, ...lengths], shares: [...given, ...given.map((count) => count / n)] };
}

/** The numbers of a heading that are no rounding of anything in the evidence. */
async function unfounded(kind: string, result: Measured): Promise<string[]> {
  const { plain, shares } = await evidence(kind, result);
  const named = (await loadPanel(kind)).table(result.data).map(({ part }) => part);
  // A head's name is no number, and is checked as a name. Nor is a quoted token.
  const heading = result.finding
    .replace(/[Hh]ead (\d+\.\d+)/g, (text, name) => (named.includes(`Head ${name}`) ? '' : text))
    .replace(/attention to “.*”/, '');
  const quoted = heading.match(/(?<![\p{L}\d.])−?\d[\d,]*(\.\d+)?(%| points)?/gu) ?? [];
  return quoted.filter((text) => {
    const value = Number.parseFloat(text.replace('−', '-').replaceAll(',', ''));
    const slack = 0.501 * 10 ** -(/\.(\d+)/.exec(text)?.[1].length ?? 0);
    // A small whole number is a count or a layer, and never a rounded rate.
    const exact = /^\d,?$/.test(text);
    const candidates = /%|points/.test(text) ? shares.map((share) => 100 * share) : plain;
    return !candidates.some((own) => Math.abs(own - value) <= (exact ? 0 : slack));
  });
}

function finished(cells: Cell[]): (Cell & { findings: Measured })[] {
  return cells.flatMap((cell) => {
    const findings = measured(cell.result);
    return findings ? [{ ...cell, findings }] : [];
  });
}

test('a number that is not in the data is noticed', async () => {
  const dose = finished(readNotebook(read('dose-response')).cells).find(({ kind }) => kind === 'dose-response');
  const wrong = { ...(dose?.findings as Measured), finding: 'EC50 is 0.7319, on 977 prompts' };
  expect(await unfounded('dose-response', wrong)).toEqual(['0.7319', '977']);
});

describe.each(GALLERY)('in the recording %s', (name) => {
  const notebook = readNotebook(read(name));
  const cells = finished(notebook.cells);

  test('every heading’s numbers are in its data', async () => {
    for (const { id, kind, findings } of cells)
      expect.soft(await unfounded(kind, findings), `${id}: ${findings.finding}`).toEqual([]);
  });

  test('a heading quotes the marks that its figure opens on', () => {
    for (const cell of cells) {
      const { finding } = cell.findings;
      const bench = ofKind('bench', cell);
      const arm = ofKind('causal-test', cell)?.data?.ablation;
      if (bench) expect.soft(/α = [\d.]*\d|−?[\d.]+ gaps?/.exec(finding)?.[0]).toBe(doseText(bench.params));
      if (arm) expect.soft(finding).toContain(`from ${arm.baseline} to ${arm.edited}`);
    }
  });

  test('no gate states an interval of no width', () => {
    for (const { id, findings } of cells)
      for (const { detail } of findings.gates) expect.soft(detail, id).not.toMatch(/interval (\S+) to \1\)/);
  });

  test('a claim has one verdict, in its heading, its badge and the ledger', () => {
    const rows = ledgerRows(cellViews(notebook));
    for (const { id, kind, findings } of cells) {
      const outcome = outcomeOf(kind, findings);
      const whole = rows.filter((row) => row.cell === id && row.finding !== '');
      for (const row of whole) expect.soft(row.outcome, id).toBe(outcome);
      if (findings.finding.startsWith('Demoted')) expect.soft(outcome, id).toBe('demoted');
      if (/passes all/.test(findings.finding)) expect.soft(outcome, id).toBe('passed');
    }
    for (const cell of cells) {
      const stored = ofKind('ledger', cell)?.data?.rows;
      const verdicts = (own: typeof rows): unknown[] =>
        own.map((row) => [row.cell, row.outcome, row.finding, row.paper, row.gates.map(({ detail }) => detail)]);
      if (stored) expect(verdicts(stored)).toEqual(verdicts(rows));
    }
  });
});
