// A database larger than its memory limit, in Node and in Chromium.
// docs/contributing/benchmarks.md has the method.

import {
  createWriteStream,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';

import { buildOptions, buildPackage } from '../../web/scripts/package.js';
import { packageMount, serve } from '../../web/scripts/server.js';
import { fail, fromCaller, inRoot } from '../../web/scripts/shell.js';
import { chromiumArguments, ensureBrowser, ensurePackages, findChromium } from '../../web/scripts/toolchain.js';
import { measureLarge } from './page/large.js';
import { factors, record } from './record.js';
import { chooseQueries, findData, readSuite } from './suite.js';

const USAGE =
  'npm run bench:large -- <folder of hits> [<suite folder>]... [--data DIR] [--baseline PKG] [--copies 10]\n' +
  '  [--limit 256] [--threads 2] [--hosts node,chromium] [--queries 1,5-9] [--no-build] [--quick] [--only st|mt]';
const MIB = 2 ** 20;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    ...buildOptions,
    data: { type: 'string' },
    baseline: { type: 'string' },
    copies: { type: 'string', default: '10' },
    limit: { type: 'string', default: '256' },
    threads: { type: 'string', default: '2' },
    hosts: { type: 'string', default: 'node,chromium' },
    queries: { type: 'string' },
    'no-build': { type: 'boolean' },
  },
});
const [copies, limit, threads] = [values.copies, values.limit, values.threads].map(Number);
const hosts = { node: inNode, chromium: inChromium };
const chosenHosts = values.hosts.split(',').filter(Boolean);
const isCount = (count) => Number.isInteger(count) && count > 0;
if (positionals.length === 0 || ![copies, limit, threads].every(isCount)) fail(USAGE);
if (!chosenHosts.every((name) => Object.hasOwn(hosts, name))) fail(USAGE);

const engineIn = async (folder) => (await import(pathToFileURL(path.join(folder, 'index.node.js')))).open;
const ratio = (a, b, target) => `${(a / b).toFixed(2)}× (target ${target} at most)`;
const mebibytes = (bytes) => `${(bytes / MIB).toFixed(0)} MiB`;

function suiteIn(folder) {
  const suite = { ...readSuite(fromCaller(folder), {}), name: path.basename(folder) };
  const places = (values.data ? [path.join(values.data, suite.name), values.data] : [folder]).map(fromCaller);
  const data = findData(places, suite.tables, 'parquet');
  if (!data) fail(`Found no ${suite.tables.join(', ')} as .parquet in ${places.join(' or ')}. Pass --data DIR.`);
  return { ...suite, fileOf: (table) => path.join(data, `${table}.parquet`) };
}

async function withTables(open, suite, use) {
  const db = await open({ threads, timezone: 'UTC' });
  try {
    await db.exec(suite.schema);
    for (const table of suite.tables) await db.load(table, suite.fileOf(table));
    return await use(db);
  } finally {
    await db.close();
  }
}

const tableBytes = async (db) => (await db.memory()).tables.reduce((sum, { bytes }) => sum + bytes, 0);

/** In each copy the columns of many values, such as ids and URLs, get values of their own. */
async function copiesOf(db, table) {
  const varied = [];
  for (const { name, type } of (await db.query(`DESCRIBE TABLE ${table}`)).rows()) {
    const [[hasMany]] = (await db.query(`SELECT uniq(${name}) > count() / 50 FROM ${table}`)).arrays();
    if (hasMany && type === 'String')
      varied.push(`if(copy = 0 OR ${name} = '', ${name}, ${name} || '#' || toString(copy))`);
    else if (hasMany && /^Int(32|64)$/.test(type)) varied.push(`bitXor(${name}, to${type}(copy * 0x10203))`);
    else varied.push(name);
    varied.push(`${varied.pop()} AS ${name}`);
  }
  const copy = (_, number) => `SELECT ${varied.join(', ').replace(/\bcopy\b/g, number)} FROM ${table}`;
  return Array.from({ length: copies }, copy).join(' UNION ALL ');
}

const digestOf = (source) => `SELECT toString(count()), toString(groupBitXor(cityHash64(*))) FROM ${source}`;

/** One Parquet file, made on first use, and the digest of its rows. */
async function largeFile(open, suite) {
  const [table] = suite.tables;
  const name = `${suite.name}-${statSync(suite.fileOf(table)).size}-times-${copies}`;
  const [file, digest] = ['parquet', 'txt'].map((ending) => inRoot('target/bench-data', `${name}.${ending}`));
  if (!existsSync(file)) {
    console.log(`Making ${file}`);
    mkdirSync(path.dirname(file), { recursive: true });
    await withTables(open, suite, async (db) => {
      const rows = await copiesOf(db, table);
      writeFileSync(digest, (await db.query(digestOf(`(${rows})`))).arrays()[0].join());
      await pipeline(db.streamBytes(rows, { format: 'Parquet' }), createWriteStream(`${file}.partial`));
    });
    renameSync(`${file}.partial`, file);
  }
  return { file, digest: { sql: digestOf(table), expected: readFileSync(digest, 'utf8') } };
}

const HEAVY_QUERIES = [
  {
    name: 'Full sort',
    sql: 'SELECT WatchID, EventTime, UserID, SearchPhrase FROM hits ORDER BY EventTime, WatchID, UserID, SearchPhrase',
    isStreamed: true,
  },
  {
    name: 'Self-join',
    sql: `SELECT count(), groupBitXor(bitXor(a.UserID, b.URLHash)), groupBitXor(bitXor(a.RefererHash, b.UserID))
      FROM hits AS a JOIN hits AS b ON a.WatchID = b.WatchID`,
  },
  {
    name: `GROUP BY ${3 * copies} million keys`,
    sql: `SELECT count(), sum(n), groupBitXor(k)
      FROM (SELECT intHash64(number) AS k, count() AS n FROM numbers(${3 * copies}000000) GROUP BY k)`,
  },
];

async function inNode(job, folder) {
  const persist = ['full', 'empty'].map((name) => path.join(folder, name));
  return measureLarge(await engineIn(inRoot('pkg')), { ...job, persist });
}

/** A private window would keep its files in memory, so the browser gets a profile. */
async function inChromium({ file, ...job }, folder) {
  ensureBrowser();
  const { chromium } = await import('@playwright/test');
  const server = await serve({ ...packageMount, '/': inRoot('tests/bench/page') });
  const browser = await chromium.launchPersistentContext(folder, {
    executablePath: findChromium(),
    args: chromiumArguments,
  });
  try {
    const page = await browser.newPage();
    await page.goto(`${server.url}/large.html`);
    await page.setInputFiles('input', file);
    return await page.evaluate(async (job) => {
      const [{ open }, { measureLarge }] = await Promise.all([import('/pkg/index.js'), import('/large.js')]);
      return measureLarge(open, { ...job, file: document.querySelector('input').files[0], persist: ['full', 'empty'] });
    }, job);
  } finally {
    await browser.close();
    server.close();
  }
}

const figures = {};

/** False if an answer is wrong. */
function report(host, { loadMs, loadHeap, isLoaded, rows, bytes, heap, outcomes, openMs }) {
  console.log(`\n${host}, ${threads} threads, under ${limit} MiB`);
  const loaded = `Loaded ${rows} rows (${mebibytes(bytes)}) in ${(loadMs / 1000).toFixed(1)} s`;
  console.log(`${loaded}, with a heap of ${mebibytes(loadHeap)}${isLoaded ? '' : '  FAILED: its rows differ'}`);
  console.log(''.padEnd(30) + ['limited', 'unlimited', 'ratio'].map((title) => title.padStart(12)).join(''));
  for (const { name, ms, unlimitedMs, problem } of outcomes) {
    const cells = [ms?.toFixed(0), unlimitedMs?.toFixed(0), problem ? '' : (ms / unlimitedMs).toFixed(2)];
    const line = `${name}, ms`.padEnd(30) + cells.map((cell) => (cell ?? '').padStart(12)).join('');
    console.log(problem ? `${line}  FAILED: ${problem}` : line);
  }
  const good = outcomes.filter(({ problem }) => !problem);
  const [worst] = good.filter(({ ms }) => ms > 1000).sort((a, b) => b.ms / b.unlimitedMs - a.ms / a.unlimitedMs);
  console.log(`Right answers: ${good.length} of ${outcomes.length}`);
  if (worst) console.log(`Worst of those over a second: ${worst.name}, ${ratio(worst.ms, worst.unlimitedMs, 4)}`);
  console.log(`Heap over the limit: ${mebibytes(heap)}, ${ratio(heap, limit * MIB, 2)}`);
  const times = openMs.map((ms) => ms.toFixed(0));
  console.log(`Open and count(): ${times[0]} ms over ${times[1]} ms when empty, ${ratio(...openMs, 2)}`);
  const label = `Ten times hits under ${limit} MiB in ${host}: heap to the limit / worst query over a second, to no limit / open, to empty`;
  figures[label] = factors([heap / (limit * MIB), worst ? worst.ms / worst.unlimitedMs : 1, openMs[0] / openMs[1]], 1);
  return isLoaded && good.length === outcomes.length;
}

const suites = positionals.map(suiteIn);
ensurePackages();
if (!values['no-build']) await buildPackage(values);
const open = await engineIn(inRoot('pkg'));
for (const suite of suites) {
  const bytes = await withTables(open, suite, tableBytes);
  const before = values.baseline && (await withTables(await engineIn(fromCaller(values.baseline)), suite, tableBytes));
  const compared = before ? ` over the baseline's ${mebibytes(before)}, ${ratio(bytes, before, 0.6)}` : '';
  console.log(`Memory of the tables of ${suite.name}: ${mebibytes(bytes)}${compared}`);
}

const [hits] = suites;
const numbered = chooseQueries(hits.queries, values.queries).map(({ number, sql }) => ({ name: `Q${number}`, sql }));
const job = {
  threads,
  memoryLimit: limit * MIB,
  schema: hits.schema,
  table: hits.tables[0],
  queries: [...numbered, ...HEAVY_QUERIES],
};
let areRight = true;
for (const host of chosenHosts) {
  const folder = mkdtempSync(path.join(tmpdir(), 'headrace-large-'));
  try {
    areRight = report(host, await hosts[host]({ ...job, ...(await largeFile(open, hits)) }, folder)) && areRight;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
if (!areRight) fail('Some queries failed or disagree.');
if (copies === 10 && !values.queries) record('bench:large', figures);
