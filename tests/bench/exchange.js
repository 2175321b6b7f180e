// Times getting data in and out, in Chromium beside duckdb-wasm.
// docs/contributing/benchmarks.md has the method.

import { parseArgs } from 'node:util';

import { buildOptions, buildPackage } from '../../web/scripts/package.js';
import { fail } from '../../web/scripts/shell.js';
import { ensureBrowser, ensurePackages } from '../../web/scripts/toolchain.js';
import { startBrowser } from './browser.js';
import { dataMakers } from './data.js';
import { factors, record } from './record.js';

const { values } = parseArgs({
  options: {
    ...buildOptions,
    threads: { type: 'string', default: '1,2' },
    runs: { type: 'string', default: '3' },
    'no-build': { type: 'boolean' },
  },
});
const TASKS = { importMs: 'Import CSV', insertMs: 'Insert 200,000 objects', rowsMs: 'Get 200,000 objects' };

ensurePackages();
ensureBrowser();
if (!values['no-build']) await buildPackage(values);
const browser = await startBrowser(await dataMakers.get('dashboard')({ ending: 'csv' }));

async function measure(name, threads) {
  const engine = await browser.openEngine(name, threads);
  return engine.call('timeExchange', Number(values.runs)).finally(engine.close);
}

try {
  console.log(browser.description);
  const ratios = [];
  for (const threads of values.threads.split(',').map(Number)) {
    const [ours, theirs] = [await measure('headrace', threads), await measure('duckdb', threads)];
    if (String(ours.counts) !== String(theirs.counts)) fail(`Row counts differ: ${ours.counts} and ${theirs.counts}`);
    console.log(`\n${threads} thread(s); the CSV file has ${(ours.bytes / 1e6).toFixed(0)} MB`);
    const row = (key) => ({
      'Headrace, ms': Math.round(ours[key]),
      'duckdb-wasm, ms': Math.round(theirs[key]),
      ratio: Number((ours[key] / theirs[key]).toFixed(2)),
    });
    console.table(Object.fromEntries(Object.entries(TASKS).map(([key, title]) => [title, row(key)])));
    ratios.push(Object.fromEntries(Object.keys(TASKS).map((key) => [key, ours[key] / theirs[key]])));
  }
  const onThreads = `to duckdb-wasm on ${values.threads.replaceAll(',', ' / ')} threads`;
  const figure = (key) => [`${TASKS[key]}, ${onThreads}`, factors(ratios.map((run) => run[key]))];
  record('bench:exchange', Object.fromEntries(['insertMs', 'rowsMs'].map(figure)));
} finally {
  await browser.close();
}
