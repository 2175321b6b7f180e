// Times suites of queries in Chromium beside duckdb-wasm and native DuckDB, and checks that the answers agree.
// docs/contributing/benchmarks.md has the method.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';

import { buildOptions, buildPackage } from '../../web/scripts/package.js';
import { fail, fromCaller, inRoot } from '../../web/scripts/shell.js';
import { ensureBrowser, ensurePackages } from '../../web/scripts/toolchain.js';
import { startBrowser } from './browser.js';
import { dataMakers } from './data.js';
import { measureSuite } from './measure.js';
import { printGrowth, printSpeedUps } from './report.js';
import { chooseQueries, findData, readSuite } from './suite.js';

const USAGE =
  'npm run bench -- [tpch | dashboard | tpcds | joins | <suite folder>]... [--data DIR] [--scale 0.25] [--threads 1,2]\n' +
  '  [--queries 1,5-9] [--runs 3] [--speed-up 1,9] [--tables declared,inferred] [--no-peer [--parquet]]\n' +
  '  [--no-native] [--no-scaling] [--no-trace] [--no-startup] [--grown-from FILE]\n' +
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
    tables: { type: 'string' },
    'no-native': { type: 'boolean' },
    'no-scaling': { type: 'boolean' },
    'no-trace': { type: 'boolean' },
    'no-peer': { type: 'boolean' },
    'no-startup': { type: 'boolean' },
    'no-build': { type: 'boolean' },
  },
});
const threadCounts = values.threads.split(',').map(Number);
const tableKinds = values.tables?.split(',');
const options = {
  runs: Number(values.runs),
  scale: Number(values.scale),
  ending: values.parquet ? 'parquet' : 'csv',
  withPeer: !values['no-peer'],
  withNative: !values['no-native'] && !values.parquet,
  withScaling: !values['no-scaling'],
  withTrace: !values['no-trace'],
};
const isCount = (count) => Number.isInteger(count) && count > 0;
if (![options.runs, ...threadCounts].every(isCount) || !(options.scale > 0)) fail(USAGE);
if (tableKinds?.some((kind) => !['declared', 'inferred'].includes(kind))) fail(USAGE);
if (values.parquet && options.withPeer) fail('--parquet needs --no-peer: duckdb-wasm cannot read Parquet offline.');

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
  const dataFolder = findData(places, suite.tables, options.ending);
  if (!dataFolder && !makeData) {
    fail(`Found no ${suite.tables.join(', ')} as .${options.ending} in ${places.join(' or ')}. Pass --data DIR.`);
  }
  const declared = { ...suite, queries, speedUpQueries, dataFolder, makeData };
  const inferred = { ...declared, name: `${suite.name}, inferred`, schema: undefined, peerSchema: undefined };
  // Tables without a sorting key are declared much as they would be inferred.
  const kinds = tableKinds ?? (/ORDER BY/i.test(suite.schema) ? ['declared', 'inferred'] : ['declared']);
  return kinds.map((kind) => (kind === 'inferred' ? inferred : declared));
}

async function runSuite(suite, withStartup) {
  const { name, speedUpQueries } = suite;
  const dataFolder = suite.dataFolder ?? (await suite.makeData(options));
  const browser = await startBrowser(dataFolder);
  const result = { name, machine: browser.description, speedUpQueries, runs: [] };
  try {
    console.log(`\n${browser.description}`);
    for (const threads of threadCounts) {
      result.runs.push(await measureSuite(browser, { ...suite, dataFolder }, threads, { ...options, withStartup }));
    }
  } finally {
    await browser.close();
  }
  return result;
}

const choices = positionals.length > 0 ? positionals : [...dataMakers.keys()];
const suites = (await Promise.all(choices.map(chooseSuite))).flat();
const smaller = values['grown-from'] ? JSON.parse(readFileSync(fromCaller(values['grown-from']), 'utf8')) : [];
ensurePackages();
ensureBrowser();
if (!values['no-build']) await buildPackage(values);
const results = [];
for (const suite of suites) {
  // Starting up is the same for every suite.
  const result = await runSuite(suite, !values['no-startup'] && suite === suites[0]);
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
