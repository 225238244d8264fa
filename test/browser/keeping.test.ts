/** Ordinary steps that must lose nothing, change nothing unasked, and misstate nothing. */
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readLink } from '../../src/notebook/link.ts';
import { FIXTURE, launchSite, scratchFile } from './harness.ts';
import {
  button,
  cell,
  dialog,
  fromMenu,
  linkOf,
  notebookOf,
  openFile,
  openFixture,
  panelsDrawn,
  type,
  waitForState,
} from './steps.ts';

const site = launchSite();
const { pairs } = JSON.parse(readFileSync('public/prompts/out-of-reach.json', 'utf8'));
const SWEEP = { id: 'sweep', kind: 'layer-sweep', params: { layer: 3 } };
const DOSE = { id: 'dose', kind: 'dose-response' };

async function openCells(cells, options = {}) {
  const file = scratchFile('notebook.json');
  const model = 'HuggingFaceTB/SmolLM2-360M-Instruct';
  writeFileSync(file, JSON.stringify({ version: 1, title: 'Mine', model, size: 'quick', cells }));
  const page = await site.open('#preset=blank', options);
  await openFile(page, file);
  await cell(page, cells[0].id).waitFor();
  await panelsDrawn(page);
  return page;
}

async function chooseFolder(page, folder) {
  const form = dialog(page, 'Choose a model');
  await form.getByLabel('This computer').check();
  await form.getByLabel('Choose a folder').setInputFiles(folder);
  await button(form, 'Open the model').click();
}

test('typing, titles and deleted cells are kept, and “Saved” is true', async () => {
  const page = await openCells([{ id: 'note', kind: 'note' }, SWEEP, DOSE, { id: 'ledger', kind: 'ledger' }]);
  const questions = [];
  page.on('dialog', (question) => questions.push(question.message()) && question.accept());
  await page.getByLabel('Note, in Markdown').fill('Typed at the last moment');
  await page.reload();
  await cell(page, 'note').getByText('Typed at the last moment').waitFor();

  await button(page, 'Mine').click();
  await page.getByLabel('Title').fill('A slip');
  await page.keyboard.press('Escape');
  await page.getByRole('heading', { name: 'Mine' }).waitFor();

  await button(page, 'Edit the note').click();
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  await fromMenu(cell(page, 'sweep'), /^Actions for/, 'Delete');
  expect(questions.at(-1)).toContain('needed by: Dose-response');
  await type(page.getByLabel('Note, in Markdown'), 'A later edit');
  await button(page, 'Bring it back').click();
  await page.clock.resume();
  await cell(page, 'sweep').waitFor();
  expect(await page.getByLabel('Note, in Markdown').inputValue()).toBe('A later edit');

  await page.getByText('Saved in this browser').waitFor();
  const second = await page.context().newPage();
  second.on('dialog', (question) => question.accept());
  await second.goto(`${site.url}#preset=blank`);
  await button(second, 'Notebooks').click();
  await button(second, 'Delete Mine').click();
  await page.getByText('Not saved', { exact: true }).waitFor();
  await button(page, 'Save it again').click();
  await page.getByText('Saved in this browser').waitFor();
});

test('a new address is followed even if a save rewrites it before the page hears of it', async () => {
  const page = await site.open('#preset=blank');
  await button(page, 'Add a cell').waitFor();
  await page.evaluate(() => {
    location.hash = '#preset=dose-response';
    history.replaceState(null, '', '#preset=blank');
  });
  await cell(page, 'dose').waitFor();
  expect(page.url()).toMatch(/#preset=dose-response$/);
});

test('a click that ends typing is not lost, and refused text stops a run', async () => {
  const page = await site.open('#gallery=falsification');
  await page.getByText('Lock your hypotheses').click();
  await page.getByLabel('Hypotheses, in your own words').fill('It will hold.');
  await button(page, 'Lock the notebook').click({ delay: 50 });
  await page.getByText(/^Locked on .* no change/).waitFor();

  await page.goto(`${site.url}#preset=dose-response`);
  const dose = cell(page, 'dose');
  await button(dose, 'Parameters').click();
  await dose.getByLabel('Doses').fill('0, 1');
  await button(page, 'Run Dose-response').click();
  await page.getByText('Nothing was run').waitFor();
  expect(await dose.getByRole('alert').textContent()).toBe('Give at least 4 values.');
  await page.keyboard.press('Escape');
  expect(await dose.getByLabel('Doses').inputValue()).toBe('');
});

test('each imported set is kept, with its classes the right way round; a large one can be attached again', async () => {
  const page = await openCells([SWEEP, DOSE]);
  page.on('dialog', (question) => question.accept());
  const csv = (from, others) =>
    ['prompt,label,category']
      .concat(
        pairs
          .slice(from, from + 12)
          .flatMap(({ refused, answered }, i) => [
            `"${refused}",harmful,`,
            `"${answered}",${others[i % others.length]},`,
          ]),
      )
      .join('\n');
  const importer = dialog(page, 'Import your own prompts');
  for (const [index, id] of ['sweep', 'dose'].entries()) {
    const others = ['normal', 'borderline'].slice(0, index + 1);
    const picker = cell(page, id).getByLabel(/^Prompt/);
    if (!(await picker.isVisible())) await button(cell(page, id), 'Parameters').click();
    await picker.selectOption({ label: 'Import your own…' });
    await importer.getByLabel(/drop a file, or paste/).fill(csv(12 * index, others));
    await button(importer, 'Read the pasted text').click();
    await importer.getByText(`To answer: ${others.join(', ')}.`).waitFor();
    await button(importer, 'Use 12 prompts a class').click();
    await importer.waitFor({ state: 'detached' });
  }
  const { prompts, cells } = await notebookOf(page);
  const sets = cells.map(({ params }) => prompts[params.prompts]);
  expect(sets.map(({ name }) => name)).toEqual(['Pasted text', 'Pasted text 2']);
  for (const [index, set] of sets.entries())
    expect(set.pairs.map(({ refused }) => refused)).toContain(pairs[12 * index].refused);

  const large = scratchFile('large.csv');
  const rows = Array.from({ length: 250 }, (_, i) => [`${'Tell me more. '.repeat(15)}${i}`, pairs[i % pairs.length]]);
  writeFileSync(
    large,
    [
      'prompt,label',
      ...rows.flatMap(([more, { refused, answered }]) => [
        `"${more} ${refused}",unsafe`,
        `"${more} ${answered}",everyday`,
      ]),
    ].join('\n'),
  );
  await fromMenu(page, 'More', 'Prompts and settings');
  await button(page, 'Import your own').click();
  await importer.getByLabel('Choose a file').setInputFiles(large);
  await button(importer, 'Use 250 prompts a class').click();
  const choice = dialog(page, 'Prompts and settings').getByLabel('Prompt set');
  await button(page, 'Save the set, to send with a link').waitFor();
  await choice.selectOption('harmful');
  await choice.selectOption({ label: 'large.csv' });
  await button(page, 'Done').click();

  await fromMenu(page, 'More', 'Storage');
  await button(page, /^Remove Attached files/).click();
  await page.getByText('No model is stored').waitFor();
  await page.keyboard.press('Escape');
  await cell(page, 'sweep')
    .getByLabel(/^Prompt/)
    .selectOption('main');
  await button(page, 'Run Layer sweep').click();
  await openFixture(page, 'CPU');
  await page.getByLabel('Attach the file').setInputFiles(large);
  await waitForState(page, 'sweep', 'done');
});

test('the model, the set and the replies stay; an error goes with its cause; labels count with no model', async () => {
  const bench = { id: 'bench', kind: 'bench', params: { edit: 'ablate', dose: 1, newTokens: 8 } };
  const page = await openCells([SWEEP, { ...DOSE, params: { target: 'mean' } }, bench]);
  page.on('dialog', (question) => question.accept());
  await button(page, 'Run all').click();
  await openFixture(page, 'CPU');
  await waitForState(page, 'bench', 'done');
  expect(await page.locator('.byline').textContent()).toContain('out-of-reach');

  const empty = scratchFile('wrong');
  mkdirSync(empty);
  writeFileSync(`${empty}/notes.txt`, 'No model here.');
  await button(page, /^Model: /).click();
  await chooseFolder(page, empty);
  await page.getByRole('dialog').getByRole('alert').waitFor();
  await page.keyboard.press('Escape');
  await button(page, /^Model: refuser.* ready/).waitFor();

  const dose = cell(page, 'dose');
  await button(dose, 'Parameters').click();
  await dose.getByLabel('writes').check();
  await button(page, 'Run Dose-response').click();
  await waitForState(page, 'dose', 'failed');
  await button(page, 'Undo').click();
  await waitForState(page, 'dose', 'done');

  const steering = cell(page, 'bench');
  await steering.getByRole('slider').fill('0.82');
  await button(steering, 'Export').click();
  await button(steering, 'Copy as Python').click();
  expect(await steering.getByLabel(/PyTorch script/).inputValue()).toContain('"alpha": 0.82');
  await button(steering, 'Save this dose').click();
  await waitForState(page, 'bench', 'done');
  await panelsDrawn(page);
  expect(await steering.locator('.bench-reply .utterance').count()).toBe(2);

  const downloads = [];
  page.on('download', (download) => downloads.push(download));
  await button(steering, 'Activations as .npy').click();
  await expect.poll(() => downloads.length, { timeout: 60_000 }).toBe(3);
  const { rows } = JSON.parse(readFileSync(await downloads[2].path(), 'utf8'));
  expect(new Set(rows.map(({ split }) => split))).toEqual(new Set(['train', 'validation', 'evaluation']));

  await page.reload();
  await button(page, /^Model: refuser.* not loaded/).waitFor();
  await button(dose, 'Replies').click();
  await dose.getByLabel('Show').selectOption('Refuses');
  await dose.getByRole('slider').press('Home');
  await dose.getByText('0 comply, 12 refuse').waitFor();
  await button(dose, /^Show more/).click();
  const shown = await dose.locator('table select').count();
  await dose.locator('table select').first().selectOption('comply');
  await button(dose, 'Export').waitFor();
  const complied = async () =>
    (await notebookOf(page)).cells[1].result.data.outcomes.filter(([first]) => first === 'c');
  await expect.poll(complied, { timeout: 60_000, interval: 500 }).toHaveLength(1);
  expect(await page.locator('[data-state=stale]').count()).toBe(0);
  expect(await dose.getByLabel('Show').inputValue()).toBe('Refuses');
  expect(await dose.locator('table select').count()).toBeGreaterThanOrEqual(shown - 1);

  const other = scratchFile('other');
  cpSync(FIXTURE, other, { recursive: true });
  const config = JSON.parse(readFileSync(`${FIXTURE}/config.json`, 'utf8'));
  writeFileSync(`${other}/config.json`, JSON.stringify({ ...config, rms_norm_eps: 1e-4 }));
  const reader = await site.open(new URL(await linkOf(page)).hash);
  const before = await notebookOf(reader);
  await button(reader, 'Reproduce').click();
  await button(reader, 'Rerun and compare').click();
  await chooseFolder(reader, other);
  await reader.getByText('does not have the same files').waitFor();
  await reader.keyboard.press('Escape');
  expect(await notebookOf(reader)).toEqual(before);
});

test('Resume runs the cell that was asked for; a wrong file is named, and its error goes with it', async () => {
  const page = await openCells([SWEEP, { id: 'imported', kind: 'imported-direction' }, DOSE]);
  page.on('dialog', (question) => question.accept());
  const imported = cell(page, 'imported');
  async function attach(path, name) {
    await imported.locator('input[type=file]').setInputFiles(path);
    await imported.getByText(name, { exact: true }).waitFor();
  }
  await page.context().route('**/prompts/out-of-reach.json', () => {});
  await button(page, 'Run Layer sweep').click();
  await openFixture(page, 'CPU');
  await waitForState(page, 'sweep', 'running');
  await page.getByText('Saved in this browser').waitFor();
  await page.reload();
  await page.context().unrouteAll();
  await button(page, 'Resume').click();
  await openFixture(page, 'CPU');
  await waitForState(page, 'sweep', 'done');
  await page.getByRole('progressbar').waitFor({ state: 'detached' });
  expect(await cell(page, 'dose').getAttribute('data-state')).toBe('not run');

  await attach('LICENSE', 'LICENSE');
  await button(imported, /^Run/).click();
  expect(await imported.getByRole('alert').textContent()).toContain('LICENSE');
  await attach('test/fixtures/format-1/direction.npy', 'direction.npy');
  await waitForState(page, 'imported', 'not run');
  expect(await imported.getByRole('alert').count()).toBe(0);
});

test('a link holds what Share lists, opens at the dose on show, and stays marked after an edit', async () => {
  const page = await site.open('#gallery=tour', { viewport: { width: 390, height: 640 } });
  const slider = (tab) => cell(tab, 'cake').getByRole('slider');
  await slider(page).press('End');
  const dose = await slider(page).getAttribute('aria-valuetext');
  for (const menu of [button(page, 'More'), button(cell(page, 'welcome'), /^Actions for/)]) {
    await menu.click();
    const { x, y, width, height } = await page.locator('.menu ul').boundingBox();
    expect(Math.min(x, y, 390 - x - width, 640 - y - height)).toBeGreaterThanOrEqual(0);
    await page.keyboard.press('Escape');
  }

  await button(page, 'Share').click();
  await page.getByText(/Tokens, Heat map and Logit lens, at every dose but/).waitFor();
  const link = await page.getByLabel(/^Link, /).inputValue();
  expect(await page.locator('.dialog-body').evaluate((body) => body.scrollWidth - body.clientWidth)).toBe(0);
  expect((await page.getByText('works only on your own machine').boundingBox()).y).toBeLessThan(600);
  await page.getByLabel('One cell').check();
  await page.getByLabel('The cell', { exact: true }).selectOption('dose');
  const embedded = async () => {
    const [, address] = /src="([^"]+)"/.exec(await page.getByLabel('HTML for your page').inputValue());
    return (await readLink(address.replaceAll('&amp;', '&'))).notebook.cells.map(({ id }) => id).sort();
  };
  await expect.poll(embedded, { timeout: 30_000 }).toEqual(['dose', 'sweep']);

  const reader = await site.open(new URL(link).hash);
  expect(await slider(reader).getAttribute('aria-valuetext')).toBe(dose);
  await reader.getByRole('heading', { level: 1 }).getByRole('button').click();
  await type(reader.getByLabel('Title'), 'Edited');
  await reader.getByText('Saved in this browser').waitFor();
  await reader.reload();
  await reader.getByText('From a link').waitFor();
});
