/** Runs a module of ours in a Chromium worker, bundled as the site bundles it. For tests and benchmarks. */
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import sirv from 'sirv';
import { build, loadConfigFromFile } from 'vite';
import { launchChromium } from './chromium.js';

const ISOLATION = { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' };

async function bundle(entry, outDir) {
  const { config } = await loadConfigFromFile({ command: 'build', mode: 'production' }, 'vite.node.config.ts');
  await build({
    configFile: false,
    logLevel: 'error',
    base: './',
    publicDir: false,
    define: config.define,
    build: { outDir, modulePreload: false, rollupOptions: { input: entry, output: { entryFileNames: 'worker.js' } } },
  });
  writeFileSync(join(outDir, 'index.html'), '<!doctype html><input type="file" multiple>');
}

/** Runs in the page. */
function ask(input) {
  return new Promise((resolve, reject) => {
    const worker = new Worker('worker.js', { type: 'module' });
    worker.onmessage = ({ data }) => ('error' in data ? reject(new Error(data.error)) : resolve(data.result));
    worker.onerror = ({ message }) => reject(new Error(message));
    worker.postMessage({ files: [...document.querySelector('input').files], input });
  });
}

/**
 * The worker gets `{ files, input }`, where `files` are a folder's, and posts `{ result }` or `{ error }`.
 * Each `run` has a clean page, and also gives the addresses that it asked for.
 */
export async function openWorker(entry) {
  const site = mkdtempSync(join(tmpdir(), 'yantra-worker-'));
  await bundle(entry, site);
  const serve = sirv(site);
  let headers = {};
  const server = createServer((request, response) => serve(request, response.setHeaders(new Headers(headers))));
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const url = `http://127.0.0.1:${server.address().port}/`;
  const browser = await launchChromium();

  return {
    url,
    async run(folder, input, { isolated = false } = {}) {
      headers = isolated ? ISOLATION : {};
      const page = await browser.newPage();
      const requests = [];
      page.on('request', (request) => requests.push(request.url()));
      await page.goto(url);
      const paths = readdirSync(folder).map((name) => join(folder, name));
      await page.setInputFiles('input', paths);
      return { result: await page.evaluate(ask, input).finally(() => page.close()), requests };
    },
    async close() {
      await browser.close();
      server.close();
      rmSync(site, { recursive: true });
    },
  };
}
