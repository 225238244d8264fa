/** Drives the built site (`npm run build:site`) in Chromium. */
import { mkdtempSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Browser } from 'playwright-core';
import sirv from 'sirv';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { launchChromium } from '../../scripts/chromium.js';

export const FIXTURE = 'test/fixtures/models/refuser';

export function scratchFile(name) {
  return join(mkdtempSync(join(tmpdir(), 'yantra-')), name);
}

/** Serves the site as a static host would: under a sub-path, with no special headers. */
export async function serveSite(base = '/some/path/') {
  const files = sirv('dist/site');
  const server = createServer((request, response) => {
    if (!request.url.startsWith(base)) return response.writeHead(404).end();
    request.url = request.url.slice(base.length - 1);
    files(request, response);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return {
    url: `http://127.0.0.1:${server.address().port}${base}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** Call once at the top of a test file. */
export function launchSite(chromiumArgs) {
  let server: Awaited<ReturnType<typeof serveSite>>;
  let browser: Browser;
  beforeAll(async () => {
    [server, browser] = await Promise.all([serveSite(), launchChromium(chromiumArgs)]);
  });
  afterAll(async () => {
    await browser?.close();
    server?.close();
  });

  /** A page in a clean profile. An uncaught error, or a breach of the content security policy, fails the test. */
  async function blankPage(options = {}) {
    const context = await browser.newContext({
      viewport: { width: 1440, height: 900 },
      serviceWorkers: 'block',
      ...options,
    });
    context.setDefaultTimeout(60_000);
    const faults = [];
    context.on('weberror', (event) => faults.push(event.error().message));
    context.on('console', (line) => line.text().includes('Content Security Policy') && faults.push(line.text()));
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    return context.newPage();
  }

  return {
    get url() {
      return server.url;
    },
    blankPage,
    /** Opens the site at a fragment such as `#gallery=lesson`, or a link's own. */
    async open(fragment = '', options = {}) {
      const page = await blankPage(options);
      await page.goto(server.url + fragment);
      await page.getByRole('main').waitFor();
      return page;
    },
  };
}
