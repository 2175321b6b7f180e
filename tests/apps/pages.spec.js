// Small apps, with no configuration for the package, run a query in Chromium on both builds.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';

import { expect, test } from '@playwright/test';
import { build, createServer } from 'vite';
import webpack from 'webpack';

import { ISOLATION, serve } from '../../web/scripts/server.js';
import { inRoot } from '../../web/scripts/shell.js';
import { startClickHouse } from '../servers/support.js';
import { execute, installApp } from './support.js';

async function expectAnswer(page, url, isolated) {
  await page.goto(url);
  await expect(page.locator('output')).toHaveText(`42 on ${isolated ? 2 : 1}`);
}

async function expectAnswersFrom(page, folder, { headers, search = '' } = {}) {
  for (const isolated of [false, true]) {
    const server = await serve({ '/': folder }, { isolated, headers });
    await expectAnswer(page, `${server.url}/${search}`, isolated).finally(server.close);
  }
}

const viteOptions = (root) => ({ root, configFile: false, logLevel: 'error' });

test("Vite's build", async ({ page }) => {
  const app = await installApp('vite');
  await build(viteOptions(app));
  await expectAnswersFrom(page, `${app}/dist`);
});

test("Vite's dev server", async ({ browser }) => {
  const app = await installApp('vite', { name: 'vite-dev' });
  for (const isolated of [false, true]) {
    const server = { host: '127.0.0.1', headers: isolated ? ISOLATION : {} };
    const vite = await (await createServer({ ...viteOptions(app), server })).listen();
    // A page and a cache of its own: Vite's answers to a revalidation lack the headers.
    const page = await browser.newPage();
    await expectAnswer(page, vite.resolvedUrls.local[0], isolated).finally(() => page.close().then(() => vite.close()));
  }
});

test("Vite's dev server with a cacheDir and a base of its own", async ({ page }) => {
  const app = await installApp('vite', { name: 'vite-cache' });
  const options = { ...viteOptions(app), cacheDir: '.cache/vite', base: '/app/', server: { host: '127.0.0.1' } };
  const vite = await (await createServer(options)).listen();
  await expectAnswer(page, vite.resolvedUrls.local[0], false).finally(() => page.close().then(() => vite.close()));
});

test('webpack 5', async ({ page }) => {
  const app = await installApp('webpack');
  const stats = await promisify(webpack)({ mode: 'production', context: app, output: { path: `${app}/dist` } });
  expect(stats.compilation.errors).toEqual([]);
  await expectAnswersFrom(page, app);
});

test('Next.js, which also imports the package on its server', async ({ page, request }) => {
  const [app, env] = [await installApp('next'), { NEXT_TELEMETRY_DISABLED: '1' }];
  await execute(app, 'next', ['build'], env);
  const args = [
    inRoot('tests/apps/node_modules/next/dist/bin/next'),
    'start',
    '--hostname',
    '127.0.0.1',
    '--port',
    '0',
  ];
  const server = spawn(process.execPath, args, {
    cwd: app,
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const closed = once(server, 'close');
  try {
    let url;
    for await (const line of createInterface(server.stdout))
      if (([url] = /http:\/\/[\d.]+:\d+/.exec(line) ?? []).length) break;
    server.stdout.resume();
    expect(await (await request.get(url)).text()).toContain('The server has imported a function');
    await expectAnswer(page, url, false);
    await expectAnswer(page, `${url}/?isolated=1`, true);
  } finally {
    server.kill('SIGKILL');
    await closed;
  }
});

test('a module script from another origin', async ({ page }) => {
  const app = await installApp('plain', { name: 'cdn' });
  const cdn = await serve({ '/': app }, { isolated: false, headers: { 'Access-Control-Allow-Origin': '*' } });
  await expectAnswersFrom(page, inRoot('tests/apps/fixtures/plain'), { search: `?cdn=${cdn.url}` }).finally(cdn.close);
});

test('a strict content security policy', async ({ page }) => {
  const headers = { 'Content-Security-Policy': "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'" };
  await expectAnswersFrom(page, await installApp('plain'), { headers });
});

test('a page that queries a ClickHouse server on another origin', async ({ page }) => {
  const site = await serve({ '/': await installApp('plain', { name: 'server' }) });
  const clickhouse = await startClickHouse();
  try {
    await page.goto(site.url);
    const answers = await page.evaluate(async (url) => {
      const { open } = await import('/node_modules/headrace/pkg/index.js');
      const [server, local] = await Promise.all([
        open({ server: { url } }),
        open({ threads: 2, allowedOrigins: [url] }),
      ]);
      await server.insert('t', [{ name: 'né' }]);
      return [
        await server.sql`SELECT name FROM t`,
        await local.sql`SELECT name FROM remote(${url}, default.t)`,
        await server.query('SELECT * FROM missing').catch((error) => error.type),
      ];
    }, clickhouse.url);
    expect(answers).toEqual([[{ name: 'né' }], [{ name: 'né' }], 'UNKNOWN_TABLE']);
  } finally {
    site.close();
    await clickhouse.stop();
  }
});
