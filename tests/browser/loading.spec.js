// How the package finds and starts its files.

import { cpSync, statSync, writeFileSync } from 'node:fs';

import { packageMount } from '../../web/scripts/server.js';
import { inRoot } from '../../web/scripts/shell.js';
import { expect, test } from './support.js';

function openAndAsk(page, entry = '/pkg/index.js', options = {}) {
  return page.evaluate(
    async ([entry, options]) => {
      const db = await (await import(entry)).open({ threads: 2, modules: 'lazy', ...options });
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
});

test('close leaves no worker behind', async ({ page, site }) => {
  await page.goto(await site());
  for (let round = 0; round < 10; round++) await openAndAsk(page);
  await expect.poll(() => page.workers().length).toBe(0);
});

test('takes its files from assetsUrl, and reports the download', async ({ page, site, isolated }) => {
  const fetched = [];
  page.context().on('request', (request) => fetched.push(new URL(request.url()).pathname));
  await page.goto(await site({ mounts: { ...packageMount, '/assets/': inRoot('pkg') } }));
  const reports = await page.evaluate(async () => {
    const reports = [];
    const { open } = await import('/pkg/index.js');
    await open({ threads: 2, assetsUrl: '/assets', onDownload: (report) => reports.push(report) });
    return reports;
  });
  const name = `headrace.${isolated ? 'mt' : 'st'}.wasm`;
  const { size } = statSync(inRoot('pkg', name));
  expect(fetched.filter((path) => path.endsWith('.wasm'))).toEqual([`/assets/${name}`]);
  expect(reports[0].loadedBytes).toBeLessThan(size);
  expect(reports.at(-1)).toEqual({ loadedBytes: size, totalBytes: size });
});

test('names the file that the server does not have', async ({ page, site }, { outputDir }) => {
  cpSync(inRoot('pkg'), outputDir, { recursive: true });
  for (const name of ['st', 'mt']) writeFileSync(`${outputDir}/headrace.${name}.wasm`, '<!doctype html>');
  await page.goto(await site({ mounts: { '/pkg/': outputDir } }));
  await expect(openAndAsk(page)).rejects.toThrow(/Cannot load http.*\/pkg\/headrace\..t\.wasm.*assetsUrl/);
  await expect(openAndAsk(page, undefined, { assetsUrl: '/nowhere' })).rejects.toThrow(/nowhere\/worker\..t\.js/);
});
