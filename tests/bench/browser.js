// One Chromium, with a page for each engine.

import os from 'node:os';

import { packageMount, serve } from '../../web/scripts/server.js';
import { inRoot } from '../../web/scripts/shell.js';
import { chromiumArguments, findChromium } from '../../web/scripts/toolchain.js';

export const ENGINE_MOUNTS = {
  ...packageMount,
  '/engines/': inRoot('target/bench'),
  '/duckdb/': inRoot('node_modules/@duckdb/duckdb-wasm/dist'),
  '/': inRoot('tests/bench/page'),
};

export async function startBrowser(dataFolder) {
  const [esbuild, { chromium }] = await Promise.all([import('esbuild'), import('@playwright/test')]);
  const outdir = ENGINE_MOUNTS['/engines/'];
  const entryPoints = ['headrace', 'duckdb'].map((name) => inRoot(`tests/bench/page/${name}.js`));
  await esbuild.build({ entryPoints, outdir, bundle: true, minify: true, format: 'esm', external: ['/pkg/*'] });
  const server = await serve({ '/data/': dataFolder, ...ENGINE_MOUNTS });
  const browser = await chromium.launch({ executablePath: findChromium(), args: chromiumArguments });
  return {
    description: `Chromium ${browser.version()} on ${os.availableParallelism()} cores of ${os.cpus()[0]?.model}`,
    /** Each page has a context of its own, so nothing is cached. */
    async timeFirstAnswer(name, threads, url = server.url) {
      const page = await browser.newPage();
      await page.goto(`${url}/first-answer.html?engine=${name}&threads=${threads}`);
      const ms = await page.evaluate(() => window.answeredAt);
      await page.close();
      return ms;
    },
    async openEngine(name, threads) {
      const page = await browser.newPage({ timezoneId: 'UTC' });
      page.on('console', (message) => message.type() === 'error' && console.error(`${name}: ${message.text()}`));
      await page.goto(server.url);
      const call = (method, ...args) =>
        page.evaluate(
          async ([name, method, args]) => (await import(`/engines/${name}.js`))[method](...args),
          [name, method, args],
        );
      await call('start', threads);
      // The pool's workers stay inside Rust, so only the probed one can be asked.
      const probed = page.workers().find((worker) => worker.url().startsWith('blob:'));
      const heapBytes = () => probed?.evaluate(() => globalThis.wasmMemory?.buffer.byteLength);
      return { call, heapBytes, close: () => page.close() };
    },
    async close() {
      await browser.close();
      server.close();
    },
  };
}
