// Runs the manual's `js` and `sql` examples in Node. Those of a page run in order, and share `db`.

import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { after, describe, it } from 'node:test';

import * as headrace from 'headrace';

import { serve } from '../../web/scripts/server.js';
import { inRoot } from '../../web/scripts/shell.js';
import { startChdb } from '../servers/support.js';
import { asFunctionBody, assertAsShown, blocksOfKind, pages, TRIPS } from './manual.js';

const ORDERS = [
  { id: 1, city: 'Oslo', total: 30 },
  { id: 2, city: 'Lima', total: 12.5 },
  { id: 3, city: 'Oslo', total: 8 },
];

const scratch = mkdtempSync(path.join(tmpdir(), 'headrace-docs-'));
const [site, clickhouse] = await Promise.all([serve({ '/': scratch }), startChdb()]);
/** What stands on loopback for each address in the examples. */
const ADDRESSES = { 'https://clickhouse.example.com:8443': clickhouse.url, 'https://example.com': site.url };

after(async () => {
  site.close();
  await clickhouse.stop();
  process.chdir(inRoot());
  rmSync(scratch, { recursive: true });
});

async function provideData() {
  const [local, server] = await Promise.all([headrace.open(), headrace.open({ server: { url: clickhouse.url } })]);
  await local.load('trips', new Blob([TRIPS]));
  writeFileSync(`${scratch}/trips.csv`, TRIPS);
  writeFileSync(`${scratch}/trips.parquet`, await local.queryBytes('SELECT * FROM trips', { format: 'Parquet' }));
  await server.exec('CREATE DATABASE shop; USE shop');
  await server.insert('orders', ORDERS);
  await Promise.all([local.close(), server.close()]);
}

function onLoopback(code) {
  return code.replace(
    /https?:\/\/[^/'"`\s]+/g,
    (origin) => ADDRESSES[origin] ?? assert.fail(`${origin} is not served`),
  );
}

await provideData();

for (const page of pages) {
  const examples = blocksOfKind('node').filter((block) => block.page === page);
  if (examples.length === 0) continue;
  describe(page, () => {
    const opened = [];
    const open = async (options) => opened[opened.push(await headrace.open(options)) - 1];
    const load = (name) => (name === 'headrace' ? { ...headrace, open } : import(name));
    let db;
    after(() => Promise.all(opened.map((each) => each.close())));

    for (const { place, fence, code } of examples) {
      it(place, async () => {
        if (!db) process.chdir(mkdtempSync(path.join(scratch, 'page-')));
        db ??= await open();
        if (fence === 'sql') return db.exec(onLoopback(code));
        const given = { load, open, db, fileInput: { files: [new File([TRIPS], 'trips.csv')] } };
        const example = new Function(...Object.keys(given), asFunctionBody(onLoopback(code)));
        assertAsShown(await example(...Object.values(given)));
      });
    }
  });
}
