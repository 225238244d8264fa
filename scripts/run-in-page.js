/**
 * Runs a preset in the built page as a user would, on WebGPU. It saves OUT.json and OUT.png. MODEL is a folder or a hub id.
 * With --engine, the page has no WebGPU of its own, and `yantra --engine` does the work.
 * --profile says where the time went, and saves traces for Chrome's developer tools.
 * node scripts/run-in-page.js PRESET MODEL PROMPT_SET OUT [--engine] [--fast] [--profile] [--size NAME] [--draws N]
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { pageProfiler } from '../bench/page-profile.js';
import { launchChromium } from './chromium.js';
import { FAST_FLAGS, HARDWARE_FLAGS } from './hardware-flags.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    engine: { type: 'boolean' },
    fast: { type: 'boolean' },
    profile: { type: 'boolean' },
    size: { type: 'string' },
    draws: { type: 'string' },
  },
});
const [preset, model, prompts, out] = positionals;
if (!out) throw new Error('Name a preset, a model, a bundled prompt set and where to save.');
const folders = existsSync(model) ? [model] : [];

const flags = ['--port', '0', ...(values.engine ? ['--engine', ...folders] : ['--no-open'])];
const server = spawn(process.execPath, ['bin/yantra.js', ...flags], {
  env: { ...process.env, YANTRA_ENGINE_TOKEN: '' },
  stdio: ['ignore', 'pipe', 'inherit'],
});
process.on('exit', () => server.kill());
server.on('exit', (code) => process.exit(code || 1));
const [address, token] = String(await once(server.stdout, 'data'))
  .trim()
  .split(/\s+Token: /);
const browser = await launchChromium(
  values.engine ? ['--disable-gpu'] : [...HARDWARE_FLAGS, ...(values.fast ? FAST_FLAGS : [])],
);
const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, serviceWorkers: 'block' });
const form = page.getByRole('dialog', { name: 'Choose a model' });
const press = (name, scope = page) => scope.getByRole('button', { name, exact: true }).click();

const profiled = values.profile ? pageProfiler(browser, page) : (_, work) => work();

/** From the first click of the work to the frame after its end, by the page's own clock. */
function timed(name, work) {
  return profiled(`${out}-${name.toLowerCase()}-trace.json`, async () => {
    await page.evaluate(() =>
      addEventListener('click', () => performance.mark('clicked'), { once: true, capture: true }),
    );
    await work();
    const milliseconds = await page.evaluate(async () => {
      await new Promise(requestAnimationFrame);
      return performance.measure('work', 'clicked').duration;
    });
    console.log(`${name}: ${(milliseconds / 1000).toFixed(2)} s`);
  });
}

async function fromMenu(item) {
  await press('More');
  await press(item, page.locator('.menu ul'));
}

async function connect() {
  if (await page.evaluate(async () => Boolean(await navigator.gpu?.requestAdapter())))
    throw new Error('The page has a GPU of its own.');
  await form.getByLabel('The server’s token').fill(token);
  await press('Connect', form);
  console.log(await form.getByText(/^Models run on the server/).textContent());
}

async function chooseModel() {
  const source = folders.length === 0 ? 'Hugging Face' : values.engine ? 'The server' : 'This computer';
  await form.getByLabel(source, { exact: true }).check();
  if (folders.length === 0) await form.getByLabel('Model id').fill(model);
  else if (values.engine) await form.getByLabel(basename(resolve(model)), { exact: true }).check();
  else await form.getByLabel('Choose a folder').setInputFiles(model);
  await form.getByLabel('WebGPU', { exact: true }).check();
  if (values.fast) await form.getByLabel('Fast', { exact: true }).check();
  if (values.size) await form.getByLabel(new RegExp(`^${values.size}`, 'i')).check();
}

/** A locator looks again only every half second, which is too coarse for a timing. */
function until(holds, given) {
  return page.waitForFunction(holds, given, { timeout: 0, polling: 20 });
}

/** A hub model that is not yet there takes a second press. */
async function openModel() {
  const download = form.getByRole('button', { name: /^Download/ });
  await press('Open the model', form);
  for (;;) {
    await until(() => {
      const dialog = document.querySelector('dialog');
      const buttons = [...(dialog?.querySelectorAll('button') ?? [])];
      return !dialog || dialog.querySelector('[role=alert]') || buttons.some((b) => /^\s*Download/.test(b.textContent));
    });
    if (!(await form.isVisible())) return;
    if (await form.getByRole('alert').isVisible()) throw new Error(await form.getByRole('alert').textContent());
    await download.click();
    await download.waitFor({ state: 'hidden' });
  }
}

async function runAll() {
  await press('Run all');
  await until(() => {
    const states = [...document.querySelectorAll('[data-cell][data-state]')].map(({ dataset }) => dataset.state);
    return !states.some((state) => ['not run', 'waiting', 'running'].includes(state));
  });
}

try {
  await page.goto(`${address}#preset=${preset}`);
  await fromMenu('Prompts and settings');
  await page.getByRole('dialog').getByLabel('Prompt set').selectOption(prompts);
  await press('Done');
  if (values.draws) {
    await page.getByLabel('Draws', { exact: true }).fill(values.draws);
    await page.keyboard.press('Enter');
  }

  await page.locator('.top-bar .chip').click();
  if (values.engine) await connect();
  await chooseModel();
  await timed('Opening', openModel);
  await timed('Running', runAll);
  const [download] = await Promise.all([page.waitForEvent('download'), fromMenu('Save as a file')]);
  await download.saveAs(`${out}.json`);
  for (const heading of await page.locator('[data-cell][data-state] > header h2').allTextContents())
    console.log(heading);
  if (await page.locator('[data-state="failed"]').count()) throw new Error('A cell failed: see the screenshot.');
} finally {
  await page.screenshot({ path: `${out}.png`, fullPage: true });
  await browser.close();
}
process.exit(0);
