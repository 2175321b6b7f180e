// Times suites of queries in Chromium beside duckdb-wasm, and checks that the answers agree. See README.md.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';

import { buildOptions, buildPackage } from '../../web/scripts/package.js';
import { fail, inRoot } from '../../web/scripts/shell.js';
import { ensureBrowser, ensurePackages } from '../../web/scripts/toolchain.js';
import { startBrowser } from './browser.js';
import { dataMakers } from './data.js';
import { measureSuite } from './measure.js';
import { printGrowth, printSpeedUps } from './report.js';
import { chooseQueries, findData, readSuite } from './suite.js';

const USAGE =
  'npm run bench -- [tpch | dashboard | tpcds | joins | <suite folder>]... [--data DIR] [--scale 0.25] [--threads 1,2]\n' +
  '  [--queries 1,5-9] [--runs 3] [--speed-up 1,9] [--no-peer [--parquet]] [--no-startup] [--grown-from FILE]\n' +
  '  [--no-build] [--quick] [--only st|mt] [--json FILE]';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    ...buildOptions,
    data: { type: 'string' },
    scale: { type: 'string', default: '0.25' },
    threads: { type: 'string', default: '1,2' },
    queries: { type: 'string' },
    runs: { type: 'string', default: '3' },
    json: { type: 'string' },
    parquet: { type: 'boolean' },
    'speed-up': { type: 'string' },
    'grown-from': { type: 'string' },
    'no-peer': { type: 'boolean' },
    'no-startup': { type: 'boolean' },
    'no-build': { type: 'boolean' },
  },
});
const threadCounts = values.threads.split(',').map(Number);
const options = {
  runs: Number(values.runs),
  scale: Number(values.scale),
  ending: values.parquet ? 'parquet' : 'csv',
  withPeer: !values['no-peer'],
  withStartup: !values['no-startup'],
};
const isCount = (count) => Number.isInteger(count) && count > 0;
if (![options.runs, ...threadCounts].every(isCount) || !(options.scale > 0)) fail(USAGE);
if (values.parquet && options.withPeer) fail('--parquet needs --no-peer: duckdb-wasm cannot read Parquet offline.');

// npm runs scripts in the project's root, and says where it was called from.
const fromCaller = (name) => path.resolve(process.env.INIT_CWD ?? '.', name);

async function folderOf(choice, makeData) {
  const inProject = inRoot('tests/bench/suites', choice);
  if (!makeData) return fromCaller(choice);
  return existsSync(inProject) ? inProject : makeData(options);
}

async function chooseSuite(choice) {
  const makeData = dataMakers.get(choice);
  const folder = await folderOf(choice, makeData);
  const suite = { ...readSuite(folder, options), name: path.basename(choice) };
  const queries = chooseQueries(suite.queries, values.queries);
  const speedUpQueries = values['speed-up'] && chooseQueries(queries, values['speed-up']).map(({ number }) => number);
  const places = values.data ? [path.join(values.data, suite.name), values.data].map(fromCaller) : [folder];
  const dataFolder = makeData && !values.data ? undefined : findData(places, suite.tables, options.ending);
  return { ...suite, queries, speedUpQueries, dataFolder, makeData };
}

async function runSuite(suite) {
  const { name, speedUpQueries } = suite;
  const browser = await startBrowser(suite.dataFolder ?? (await suite.makeData(options)));
  const result = { name, machine: browser.description, speedUpQueries, runs: [] };
  try {
    console.log(`\n${browser.description}`);
    for (const threads of threadCounts) result.runs.push(await measureSuite(browser, suite, threads, options));
  } finally {
    await browser.close();
  }
  return result;
}

const suites = await Promise.all((positionals.length > 0 ? positionals : [...dataMakers.keys()]).map(chooseSuite));
const smaller = values['grown-from'] ? JSON.parse(readFileSync(fromCaller(values['grown-from']), 'utf8')) : [];
ensurePackages();
ensureBrowser();
if (!values['no-build']) await buildPackage(values);
const results = [];
for (const suite of suites) {
  const result = await runSuite(suite);
  results.push(result);
  printSpeedUps(result);
  for (const small of smaller.filter(({ name }) => name === suite.name)) printGrowth(small, result);
}
if (values.json) {
  mkdirSync(path.dirname(fromCaller(values.json)), { recursive: true });
  writeFileSync(fromCaller(values.json), JSON.stringify(results, null, 2));
}
const outcomes = results.flatMap(({ runs }) => runs.flatMap(({ queries }) => queries));
if (outcomes.some(({ problem }) => problem)) fail('Some queries failed or disagree.');
