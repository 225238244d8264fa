/**
 * Runs benchmarks in headless Chromium, and prints a line of JSON for each. It needs only Node and the built page:
 *   npx vite build bench/page
 *   node bench/chromium.js [--fast] sweep reply matmul matmul-onnx
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { extname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { parseArgs } from 'node:util';
import { FAST_FLAGS, HARDWARE_FLAGS } from '../scripts/hardware-flags.js';

const PAGE = '.cache/bench';
const TYPES = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.mjs': 'text/javascript',
  '.wasm': 'application/wasm',
};
const FLAGS = ['--headless', '--enable-precise-memory-info', '--remote-debugging-port=0'];

const { values, positionals } = parseArgs({ allowPositionals: true, options: { fast: { type: 'boolean' } } });
const names = ['adapter', ...positionals];
const files = new Set(readdirSync(PAGE, { recursive: true }).map((file) => join('/', file)));
let waiting = names.length;

const server = createServer(async (request, response) => {
  const path = join(new URL(request.url, 'http://localhost').pathname);
  if (request.method === 'POST') {
    const line = await text(request);
    console.log(line);
    if (JSON.parse(line).error) process.exitCode = 1;
    if (--waiting === 0) browser.kill();
    response.end();
  } else if (files.has(path) && TYPES[extname(path)])
    response.setHeader('Content-Type', TYPES[extname(path)]).end(readFileSync(join(PAGE, path)));
  else response.writeHead(404).end();
});
await once(server.listen(0, '127.0.0.1'), 'listening');

const profile = mkdtempSync(join(tmpdir(), 'yantra-bench-'));
const query = new URLSearchParams(names.map((name) => ['run', name]));
if (values.fast) query.set('fast', '');
const browser = spawn(
  process.env.CHROME_PATH ?? 'chromium',
  [
    ...FLAGS,
    ...HARDWARE_FLAGS,
    ...(values.fast ? FAST_FLAGS : []),
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    `--user-data-dir=${profile}`,
    `http://127.0.0.1:${server.address().port}/index.html?${query}`,
  ],
  { stdio: 'ignore' },
);
await once(browser, 'exit');
server.close();
server.closeAllConnections();
rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
if (waiting > 0) throw new Error('Chromium ended before the benchmarks did.');
