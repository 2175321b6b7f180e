// What a page downloads, and when.

import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { brotliCompress } from 'node:zlib';

import { open } from 'headrace';

import { inRoot } from '../../web/scripts/shell.js';
import { wasmFiles } from '../../web/scripts/wasm.js';
import { isQuickBuild } from '../apps/support.js';
import { expect, test } from './support.js';

const BUDGETS = { CSV: 1_560_000, Parquet: 2_120_000, everything: 3_500_000 };
const JOIN = `SELECT a.city, count() AS n FROM trips a JOIN trips b ON a.km = b.km GROUP BY a.city ORDER BY n DESC`;

const sizes = new Map();

async function compressedSize(names) {
  for (const name of names) {
    if (!sizes.has(name)) sizes.set(name, promisify(brotliCompress)(readFileSync(inRoot('pkg', name))));
  }
  return (await Promise.all(names.map((name) => sizes.get(name)))).reduce((sum, { length }) => sum + length, 0);
}

/** The package's files that have arrived in the page or its workers. */
function watchDownloads(page) {
  const names = new Set();
  page.context().on('requestfinished', (request) => {
    const [, name] = request.url().split('/pkg/');
    if (name) names.add(name);
  });
  return names;
}

async function tripsAs(format) {
  const db = await open({ threads: 1 });
  const sql = "SELECT ['Oslo', 'Rome'][number % 2 + 1] AS city, number % 7 AS km, today() AS day FROM numbers(100)";
  return [...(await db.queryBytes(sql, { format }).finally(() => db.close()))];
}

for (const [work, budget] of Object.entries(BUDGETS)) {
  test(`keeps to the budget for ${work}`, async ({ page, site }) => {
    test.skip(isQuickBuild(), 'A quick build is not optimized');
    test.slow();
    const names = watchDownloads(page);
    await page.goto(await site());
    const cities = await page.evaluate(
      async ([modules, file, sql]) => {
        const db = await (await import('/pkg/index.js')).open({ threads: 2, modules });
        await db.load('trips', Uint8Array.from(file));
        return (await db.query(sql)).arrays().length;
      },
      [work === 'everything' ? 'eager' : 'lazy', await tripsAs(work === 'CSV' ? 'CSVWithNames' : 'Parquet'), JOIN],
    );
    expect(cities).toBe(2);
    const size = await compressedSize([...names]);
    console.log(`${work}: ${size} bytes after brotli`);
    expect(size).toBeLessThanOrEqual(budget);
  });
}

test('fetches the rest after the first answer, and then works offline', async ({ page, site, isolated }) => {
  const build = isolated ? 'mt' : 'st';
  const names = watchDownloads(page);
  const arrived = () => [...names].filter((name) => name.endsWith('.wasm')).sort();
  await page.goto(await site());
  const db = await page.evaluateHandle(async () => (await import('/pkg/index.js')).open({ threads: 2 }));
  await db.evaluate((db) => db.insert('t', [{ a: 1 }]));
  expect(arrived()).toEqual([`headrace.${build}.wasm`]);

  await db.evaluate((db) => db.query('SELECT a FROM t'));
  await expect.poll(arrived).toEqual(wasmFiles(inRoot('pkg'), build));
  await page.context().route('**/*', (route) => route.abort());
  const sql = "SELECT extract(toString(toDateTime(0, 'Asia/Tokyo')), ' (\\d+)') FORMAT Values";
  expect(await db.evaluate((db, sql) => db.queryText(sql), sql)).toBe("('09')");
});
