// Runs the `js` and `sql` examples of the README and the manual, except those whose fence says `fragment`.
//
// The examples of a page run in order, and share `db`. `// => value` after a statement of one line is checked.

import assert from 'node:assert/strict';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { after, describe, it } from 'node:test';

import * as headrace from 'headrace';

import { serve } from '../../web/scripts/server.js';
import { inRoot } from '../../web/scripts/shell.js';
import { startChdb } from '../servers/support.js';

const TRIPS = 'city,km\nOslo,4.2\nLima,9\nOslo,1.8\n';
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

function examplesOf(page) {
  const text = readFileSync(inRoot(page), 'utf8');
  return [...text.matchAll(/^```(js|sql)\n([^]*?)^```/gm)].map(({ 1: language, 2: code, index }) => ({
    line: text.slice(0, index).split('\n').length,
    language,
    code,
  }));
}

function onLoopback(code) {
  return code.replace(
    /https?:\/\/[^/'"`\s]+/g,
    (origin) => ADDRESSES[origin] ?? assert.fail(`${origin} is not served`),
  );
}

function asFunctionBody(code) {
  const check = (_, name, expression, value) =>
    name
      ? `const ${name} = ${expression}; assert.deepEqual(${name}, ${value});`
      : `assert.deepEqual(${expression}, ${value});`;
  const body = code
    .replace(/^import (\{.*\}) from (.*);$/gm, 'const $1 = await load($2);')
    .replace(/^ *(?:const (\w+) = )?(.*);\s*\/\/ => (.*)$/gm, check);
  assert.doesNotMatch(body, /\/\/ =>/, 'A result must follow a statement of one line');
  return `return (async () => { ${body} \n})();`;
}

await provideData();

for (const page of ['README.md', ...readdirSync(inRoot('docs')).map((name) => `docs/${name}`)]) {
  const examples = page.endsWith('.md') ? examplesOf(page) : [];
  if (examples.length === 0) continue;
  describe(page, () => {
    const opened = [];
    const open = async (options) => opened[opened.push(await headrace.open(options)) - 1];
    const load = (name) => (name === 'headrace' ? { ...headrace, open } : import(name));
    let db;
    after(() => Promise.all(opened.map((each) => each.close())));

    for (const { line, language, code } of examples) {
      it(`the example at line ${line}`, async () => {
        if (!db) process.chdir(mkdtempSync(path.join(scratch, 'page-')));
        db ??= await open();
        if (language === 'sql') return db.exec(onLoopback(code));
        const given = { assert, load, open, db, fileInput: { files: [new File([TRIPS], 'trips.csv')] } };
        await new Function(...Object.keys(given), asFunctionBody(onLoopback(code)))(...Object.values(given));
      });
    }
  });
}
