/**
 * Photographs the built site.
 * node scripts/screenshot.js OUT.png [--notebook FILE | --address '#gallery=lesson'] [--cell ID] [--width N] [--dark] [--full]
 */
import { parseArgs } from 'node:util';
import { preview } from 'vite';
import { launchChromium } from './chromium.js';

const text = { type: 'string' };
const flag = { type: 'boolean' };
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { notebook: text, address: text, cell: text, width: text, height: text, dark: flag, full: flag },
});

const server = await preview({ configFile: false, build: { outDir: 'dist/site' }, preview: { port: 0 } });
const browser = await launchChromium();
try {
  const viewport = { width: Number(values.width ?? 1440), height: Number(values.height ?? 900) };
  const page = await browser.newPage({
    viewport,
    colorScheme: values.dark ? 'dark' : 'light',
    serviceWorkers: 'block',
  });
  page.on('console', (line) => line.type() === 'error' && console.error(line.text()));
  page.on('pageerror', console.error);
  if (values.notebook) await page.route('**/notebooks/tour.json', (route) => route.fulfill({ path: values.notebook }));
  await page.goto(server.resolvedUrls.local[0] + (values.address ?? ''), { waitUntil: 'networkidle' });
  await page.getByRole('main').waitFor();
  await page.waitForFunction(() => !document.querySelector('[aria-busy=true]'));
  const subject = values.cell ? page.locator(`[data-cell="${values.cell}"]`) : page;
  if (values.cell) await page.locator('.top-bar').evaluate((bar) => bar.remove());
  await subject.screenshot({ path: positionals[0], fullPage: values.full });
} finally {
  await browser.close();
  await server.close();
}
