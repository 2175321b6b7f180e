// Times the import of CSV files of several shapes in Chromium beside duckdb-wasm, and weighs the heap that a load needs.

import { statSync, writeFileSync } from 'node:fs';
import path from 'node:path';

import { startBrowser } from './browser.js';
import { madeOnce } from './data.js';
import { factors } from './record.js';

const RUNS = 3;

const random = (salt, count) => `(intHash32(number * 16 + ${salt}) % ${count})`;
const time = (salt) => `toDateTime(1500000000 + ${random(salt, 200_000_000)})`;
const word = (salt, count) => `lower(hex(intHash32(${random(salt, count)})))`;

/** The rows and the columns of each. */
const SHAPES = {
  short: [2_000_000, [3, 10, 100, 7, 1000, 2, 50, 12].map((count, salt) => random(salt, count))],
  codes: [2_000_000, [4, 26, 300, 12, 2000].map((count, salt) => `'k' || toString(${random(salt, count)})`)],
  times: [1_000_000, [time(0), `toDateTime64(${time(1)} + ${random(2, 1000)} / 1e3, 3)`, `toDate(${time(3)})`]],
  floats: [1_000_000, [0, 1, 2].map((salt) => `${random(salt, 1e6)} / 1e2`).concat(`${random(3, 1e9)} / 7e0`)],
  text: [500_000, [`'https://example.com/' || ${word(0, 50_000)} || '/' || ${word(1, 3)}`, word(2, 1e9), word(3, 900)]],
  mixed: [
    1_000_000,
    [
      'number',
      time(0),
      `'shop ' || toString(${random(1, 50)})`,
      `nullIf(${random(2, 10)}, 0)`,
      `${random(3, 1e5)} / 1e2`,
      `${random(4, 3)} = 0`,
      `'item ' || toString(${random(5, 20_000)})`,
    ],
  ],
};

const select = ([rows, columns], scale = 1) =>
  `SELECT ${columns.map((column, at) => `${column} AS c${at}`).join(', ')} FROM numbers(${rows * scale})`;

async function writeFiles(folder) {
  const db = await (await import('headrace')).open({ threads: 1, timezone: 'UTC' });
  const write = async (name, sql, format) =>
    writeFileSync(path.join(folder, name), await db.queryBytes(sql, { format }));
  for (const [name, shape] of Object.entries(SHAPES)) await write(`${name}.csv`, select(shape), 'CSVWithNames');
  await write('large.parquet', select(SHAPES.mixed, 6), 'Parquet');
  await db.close();
}

async function bestLoadMs(engine, table) {
  const times = [];
  while (times.length <= RUNS) {
    await engine.call('fetchTable', table, 'csv');
    times.push(await engine.call('loadTable', table, true, 'csv'));
    await engine.call('exec', `DROP TABLE ${table}`);
  }
  return Math.min(...times.slice(1));
}

async function printRates(browser, folder, threads) {
  const engines = [await browser.openEngine('headrace', threads), await browser.openEngine('duckdb', threads)];
  const rows = {};
  for (const name of Object.keys(SHAPES)) {
    const kilobytes = statSync(path.join(folder, `${name}.csv`)).size / 1000;
    const [ms, peerMs] = [await bestLoadMs(engines[0], name), await bestLoadMs(engines[1], name)];
    rows[name] = {
      'Headrace, MB/s': Math.round(kilobytes / ms),
      'duckdb-wasm, MB/s': Math.round(kilobytes / peerMs),
      'times as fast': +(peerMs / ms).toFixed(2),
    };
  }
  console.table(rows);
  await Promise.all(engines.map((engine) => engine.close()));
  const gains = Object.values(rows).map((row) => row['times as fast']);
  return { [`CSV import rate, as a multiple of duckdb-wasm's: ${Object.keys(rows).join(' / ')}`]: factors(gains, 1) };
}

async function printHeap(browser, threads) {
  const engine = await browser.openEngine('headrace', threads);
  const emptyBytes = await engine.heapBytes();
  await engine.call('fetchTable', 'large', 'parquet');
  await engine.call('loadTable', 'large', true, 'parquet');
  const { tableBytes } = await engine.call('memory');
  const [table, growth] = [tableBytes, (await engine.heapBytes()) - emptyBytes].map((bytes) => Math.round(bytes / 1e6));
  console.log(`Loading Parquet into a table of ${table} MB grew the heap by ${growth} MB`);
  await engine.close();
  return { [`Growth of the heap while Parquet loads into a table of ${table} MB`]: `${growth} MB` };
}

/** Gives the figures too, by their labels. */
export async function printImports(threads) {
  const folder = await madeOnce('imports', writeFiles);
  const browser = await startBrowser(folder);
  try {
    console.log(browser.description);
    return { ...(await printRates(browser, folder, threads)), ...(await printHeap(browser, threads)) };
  } finally {
    await browser.close();
  }
}
