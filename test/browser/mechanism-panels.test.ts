import { expect, test } from 'vitest';
import { writeLink } from '../../src/notebook/link.ts';
import { SWEEP } from '../../src/notebook/presets/define.ts';
import geometry from '../../src/notebook/presets/geometry.ts';
import { writeNotebook } from '../../src/notebook/restore.ts';
import { notebookOf, runCells, TUNED } from '../support/refuser.ts';
import { launchSite } from './harness.ts';
import { button, cell as cellOf, chooseSet, openFixture, notebookOf as savedNotebook, waitForState } from './steps.ts';

const site = launchSite();
const model = { id: 'lab/Refuser-1M', identity: 'fixture', parameters: 1e6 };
const small = (cells) => cells.map((cell) => (cell.kind === 'note' ? cell : { ...cell, params: { pairs: 4 } }));
const finished = async (cells) => (await runCells(notebookOf(small(cells), { model }))).notebook;
const open = async (notebook) => site.open(new URL(await writeLink(notebook, site.url)).hash);

test('every geometry cell draws from a link, and an act opens in the bench at its dose', async () => {
  const notebook = await finished([...geometry.cells, { id: 'acts', kind: 'satkarma' }]);
  const page = await open(notebook);
  for (const { id } of notebook.cells.filter(({ kind }) => kind !== 'note')) {
    await cellOf(page, id).scrollIntoViewIfNeeded();
    await cellOf(page, id).locator('svg.plot').first().waitFor();
    expect(await cellOf(page, id).innerHTML()).not.toMatch(/NaN|undefined/);
  }
  expect(await cellOf(page, 'acts').locator('.act').count()).toBe(6);

  await page.getByRole('button', { name: 'Open in the bench: discord' }).click();
  await cellOf(page, 'bench').waitFor();
  await expect.poll(() => cellOf(page, 'bench').innerHTML()).toContain('capital of Italy');
});

test('an act’s card draws the interval that it states, wherever its controls lie', async () => {
  const notebook = await finished([SWEEP, { id: 'acts', kind: 'satkarma' }]);
  const planted = { effect: 1, control: 0.5, controls: [0.25, 0.75], interval: [0.2, 0.8], margin: 0.2 };
  Object.assign(notebook.cells[1].result.data.acts.vasikarana, planted);
  const card = cellOf(await open(notebook), 'acts')
    .locator('.act')
    .first();
  await card.scrollIntoViewIfNeeded();
  const ends = await card.locator('svg.plot').evaluate((svg) => {
    const bar = svg.querySelector('[stroke-width="2"] line');
    return ['x1', 'x2'].map((end) => svg.scale('x').invert(Number(bar.getAttribute(end))));
  });
  expect(ends).toEqual(planted.interval.map((end) => expect.closeTo(end)));
  expect(await card.innerText()).toContain('0.50 (95% interval 0.20 to 0.80)');
});

test('a comparison takes a file and a link, with no model, and names a bad file', async () => {
  const run = await finished([SWEEP, { id: 'dose', kind: 'dose-response' }]);
  const page = await open(notebookOf([{ id: 'compare', kind: 'compare' }], { model }));
  const cell = cellOf(page, 'compare');
  const addFile = (name, text) =>
    cell.locator('input[type=file]').setInputFiles({ name, mimeType: 'application/json', buffer: Buffer.from(text) });

  await addFile('mine.json', writeNotebook(run));
  await cell.getByRole('heading', { name: /over 1 run on 1 model/ }).waitFor();
  await cell.getByLabel('A link to a run').fill(await writeLink(run, site.url));
  await cell.getByRole('button', { name: 'Add the link' }).click();
  await cell.getByRole('heading', { name: /over 2 runs on 1 model/ }).waitFor();
  await addFile('cut.json', '{"version": 1');
  expect(await cell.getByRole('alert').textContent()).toMatch(/cut\.json.*cut off/);
  expect(await cell.getByRole('table').first().getByRole('row').count()).toBe(3);
  await cell.getByLabel('A link to a run').fill('https://another.example/lab/#gallery=reach-135m');
  await cell.getByRole('button', { name: 'Add the link' }).click();
  await cell.getByRole('heading', { name: /over 3 runs on 2 models/ }).waitFor();
});

test('a fine-tune and its base are both opened in the page, and compared', async () => {
  const page = await site.open('#preset=fine-tune');
  await chooseSet(page, 'out-of-reach');
  await button(page, 'Open the base').click();
  await openFixture(page, 'CPU', 'Choose the second model');
  await page.getByText(/^The second checkpoint is/).waitFor();

  await button(page, 'Run all').click();
  await openFixture(page, 'CPU', 'Choose a model', TUNED);
  await waitForState(page, 'fine-tune', 'done');
  const { summary } = (await savedNotebook(page)).cells[1].result;
  // It was tuned to answer two categories of six.
  expect([summary.baseRefusal, summary.tunedRefusal]).toEqual([1, expect.closeTo(4 / 6)]);
  expect(summary.cosine).toBeLessThan(0.99);
  expect(await cellOf(page, 'fine-tune').locator('svg.plot').count()).toBe(5);
});
