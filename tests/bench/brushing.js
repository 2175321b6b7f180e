// Times the updates of the example dashboard under a brush, on Headrace and on duckdb-wasm.
// docs/contributing/benchmarks.md has the method.

import { parseArgs } from 'node:util';
import { chromium } from '@playwright/test';
import esbuild from 'esbuild';
import { buildOptions, buildPackage } from '../../web/scripts/package.js';
import { packageMount, serve } from '../../web/scripts/server.js';
import { inRoot } from '../../web/scripts/shell.js';
import { chromiumArguments, findChromium } from '../../web/scripts/toolchain.js';
import { median } from './figures.js';
import { factors, record } from './record.js';

const options = { ...buildOptions, threads: { type: 'string', default: '1' }, 'no-build': { type: 'boolean' } };
const { values } = parseArgs({ options });
const [ROWS, MOVES] = [3_000_000, 10];

if (!values['no-build']) await buildPackage(values);
const outdir = inRoot('target/bench');
await esbuild.build({
  entryPoints: [inRoot('tests/bench/page/brushing.js')],
  outdir,
  bundle: true,
  format: 'esm',
  external: ['/pkg/*'],
});
const duckdb = inRoot('node_modules/@duckdb/duckdb-wasm/dist');
const server = await serve({
  ...packageMount,
  '/engines/': outdir,
  '/duckdb/': duckdb,
  '/': inRoot('tests/bench/page'),
});
const browser = await chromium.launch({ executablePath: findChromium(), args: chromiumArguments });

async function measure(engine, preaggregates) {
  const page = await browser.newPage();
  await page.goto(server.url);
  const run = { threads: Number(values.threads), rows: ROWS, preaggregates, moves: MOVES };
  return page
    .evaluate(async (args) => (await import('/engines/brushing.js')).brush(...args), [engine, run])
    .finally(() => page.close());
}

try {
  const table = {};
  for (const preaggregates of [true, false]) {
    const [own, peer] = [await measure('headrace', preaggregates), await measure('duckdb', preaggregates)];
    if (own.counts.join() !== peer.counts.join()) throw new Error('The engines selected different flights');
    const kinds = preaggregates
      ? { 'a whole drag': 'drags', 'its first position': 'firsts', 'a move': 'later' }
      : { 'a move without pre-aggregation': 'later' };
    for (const [title, kind] of Object.entries(kinds)) {
      const [headrace, duckdb] = [median(own[kind]), median(peer[kind])];
      table[title] = {
        'Headrace, ms': +headrace.toFixed(1),
        'duckdb-wasm, ms': +duckdb.toFixed(1),
        ratio: +(headrace / duckdb).toFixed(2),
      };
    }
  }
  console.table(table);
  const ratios = factors(Object.values(table).map(({ ratio }) => ratio));
  record('bench:brushing', { [`Mosaic on 3 million rows, to duckdb-wasm: ${Object.keys(table).join(' / ')}`]: ratios });
} finally {
  await browser.close();
  server.close();
}
