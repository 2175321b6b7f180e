// How the package finds and starts its files.

import { cpSync, writeFileSync } from 'node:fs';

import { build, createServer } from 'vite';

import { ISOLATION } from '../../web/scripts/server.js';
import { inRoot } from '../../web/scripts/shell.js';
import { expect, test } from './support.js';

function openAndAsk(page, entry = '/pkg/index.js', options = {}) {
  return page.evaluate(
    async ([entry, options]) => {
      const db = await (await import(entry)).open({ threads: 2, ...options });
      const answer = await db.queryText('SELECT count() FROM numbers_mt(1000000)');
      await db.close();
      return { ...db.info, answer };
    },
    [entry, options],
  );
}

const working = (isolated) => ({ threads: isolated ? 2 : 1, answer: '1000000\n' });

test('fetches only the build that the page can run', async ({ page, site, isolated }) => {
  const fetched = [];
  page.context().on('request', (request) => fetched.push(request.url().split('/').at(-1)));
  await page.goto(await site());
  const info = await openAndAsk(page);
  expect(info).toMatchObject(working(isolated));
  expect(info.reason).toEqual(isolated ? undefined : expect.stringContaining('not cross-origin isolated'));
  expect(fetched.filter((name) => name.endsWith('.wasm'))).toEqual([`headrace.${isolated ? 'mt' : 'st'}.wasm`]);
  await expect.poll(() => page.workers().length).toBe(0);
});

test('runs under a strict content security policy', async ({ page, site, isolated }) => {
  const headers = { 'Content-Security-Policy': "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'" };
  await page.goto(await site({ headers }));
  expect(await openAndAsk(page)).toMatchObject(working(isolated));
});

test('loads from another origin', async ({ page, site, isolated }) => {
  const other = await site({ headers: { 'Access-Control-Allow-Origin': '*' } });
  await page.goto(await site({ mounts: {} }));
  expect(await openAndAsk(page, `${other}/pkg/index.js`)).toMatchObject(working(isolated));
});

test('names the file that the server does not have', async ({ page, site }, { outputDir }) => {
  cpSync(inRoot('pkg'), outputDir, { recursive: true });
  for (const name of ['st', 'mt']) writeFileSync(`${outputDir}/headrace.${name}.wasm`, '<!doctype html>');
  await page.goto(await site({ mounts: { '/pkg/': outputDir } }));
  await expect(openAndAsk(page)).rejects.toThrow(/Cannot load http.*\/pkg\/headrace\..t\.wasm.*assetsUrl/);
  await expect(openAndAsk(page, undefined, { assetsUrl: '/nowhere' })).rejects.toThrow(/nowhere\/worker\..t\.js/);
});

/** Copies the app, with the package installed in it. */
function installApp(folder) {
  cpSync(inRoot('tests/browser/app'), folder, { recursive: true });
  writeFileSync(`${folder}/package.json`, '{}');
  for (const name of ['package.json', 'pkg']) {
    cpSync(inRoot(name), `${folder}/node_modules/headrace/${name}`, { recursive: true });
  }
  return { root: folder, configFile: false, logLevel: 'error' };
}

test('works in an app that Vite has built', async ({ page, site, isolated }, { outputDir }) => {
  await build(installApp(outputDir));
  await page.goto(await site({ mounts: { '/': `${outputDir}/dist` } }));
  await expect(page.locator('output')).toHaveText(`42 on ${isolated ? 2 : 1}`);
});

test("works on Vite's dev server", async ({ page, isolated }, { outputDir }) => {
  const server = { host: '127.0.0.1', headers: isolated ? ISOLATION : {} };
  const vite = await (await createServer({ ...installApp(outputDir), server })).listen();
  try {
    await page.goto(vite.resolvedUrls.local[0]);
    await expect(page.locator('output')).toHaveText(`42 on ${isolated ? 2 : 1}`);
  } finally {
    await vite.close();
  }
});
