// Times a suite of queries in Chromium beside duckdb-wasm, and checks that the answers agree. See README.md.

import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';

import { buildOptions, buildPackage } from '../../web/scripts/package.js';
import { fail } from '../../web/scripts/shell.js';
import { ensureBrowser, ensurePackages } from '../../web/scripts/toolchain.js';
import { startBrowser } from './browser.js';
import { printHeader, printQuery, printScaling, printSummary } from './report.js';
import { chooseQueries, readSuite } from './suite.js';

const USAGE =
  'npm run bench -- <suite folder> [--data DIR] [--threads 1,2] [--queries 1,5-9] [--runs 3]\n' +
  '  [--no-peer] [--no-build] [--quick] [--only st|mt] [--json FILE]';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    ...buildOptions,
    data: { type: 'string' },
    threads: { type: 'string', default: '1,2' },
    queries: { type: 'string' },
    runs: { type: 'string', default: '3' },
    json: { type: 'string' },
    'no-peer': { type: 'boolean' },
    'no-build': { type: 'boolean' },
  },
});
const threadCounts = values.threads.split(',').map(Number);
const runs = Number(values.runs);
if (positionals.length !== 1 || ![runs, ...threadCounts].every((count) => Number.isInteger(count) && count > 0)) {
  fail(USAGE);
}

// npm runs scripts in the project's root, and says where it was called from.
const fromCaller = (name) => name && path.resolve(process.env.INIT_CWD ?? '.', name);
const suite = readSuite(fromCaller(positionals[0]), fromCaller(values.data), !values['no-peer']);
const queries = chooseQueries(suite.queries, values.queries);

async function measure({ number, sql, peerSql }, ours, peer) {
  const outcome = { number };
  try {
    const { ms, answer } = await ours.call('time', sql, runs);
    Object.assign(outcome, { ms, rows: answer.rows.length });
    if (peer) {
      outcome.peerMs = await peer.call('time', peerSql, runs);
      outcome.problem = await peer.call('check', peerSql, answer);
    }
  } catch (error) {
    outcome.problem = error.message.split('\n')[0].replace('page.evaluate: ', '');
  }
  return outcome;
}

async function runSuite(browser, threads) {
  const ours = await browser.openEngine('headrace', threads);
  const loadMs = await ours.call('load', suite.schema, suite.tables);
  const peer = values['no-peer'] ? undefined : await browser.openEngine('duckdb', threads);
  const peerLoadMs = await peer?.call('load', suite.peerSchema, suite.tables);
  const run = { threads, loadMs, peerLoadMs, queries: [] };
  printHeader(suite.name, run);
  for (const query of queries) {
    run.queries.push(await measure(query, ours, peer));
    printQuery(run.queries.at(-1));
  }
  printSummary(run);
  await Promise.all([ours.close(), peer?.close()]);
  return run;
}

ensurePackages();
ensureBrowser();
if (!values['no-build']) await buildPackage(values);
const browser = await startBrowser(suite.dataFolder);
const results = [];
try {
  console.log(`\n${browser.description}`);
  for (const threads of threadCounts) results.push(await runSuite(browser, threads));
} finally {
  await browser.close();
}
printScaling(results);
if (values.json) writeFileSync(fromCaller(values.json), JSON.stringify(results, null, 2));
if (results.some((run) => run.queries.some((query) => query.problem))) fail('Some queries failed or disagree.');
