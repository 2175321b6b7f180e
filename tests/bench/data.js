// Makes the data of the built-in suites, on first use.

import { copyFileSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';

import { ensureTpcds } from '../../web/scripts/peers.js';
import { fail, inRoot, run } from '../../web/scripts/shell.js';
import { ensureTpchgen } from '../../web/scripts/toolchain.js';

const dataset = (name) => inRoot('node_modules/vega-datasets/data', name);

/** The folder gets its name when it is complete, so an interrupted run leaves nothing that looks like data. */
export async function madeOnce(name, fill) {
  const folder = inRoot('target/bench-data', name);
  if (existsSync(folder)) return folder;
  const partial = `${folder}.partial`;
  rmSync(partial, { recursive: true, force: true });
  mkdirSync(partial, { recursive: true });
  await fill(partial);
  renameSync(partial, folder);
  return folder;
}

function tpch({ scale, ending }) {
  return madeOnce(`tpch-${scale}-${ending}`, (folder) =>
    run(ensureTpchgen(), [ending, '--scale-factor', String(scale), '--output-dir', folder]),
  );
}

/** duckdb-wasm downloads its Parquet reader, so both engines get the flights as CSV. */
function dashboard({ ending }) {
  if (ending !== 'csv') fail('The dashboard suite has one size, and loads from CSV.');
  return madeOnce('dashboard', async (folder) => {
    const { open } = await import('../../pkg/index.node.js');
    const db = await open({ threads: 1, timezone: 'UTC' });
    await db.registerFile('flights.parquet', new Uint8Array(readFileSync(dataset('flights-3m.parquet'))));
    const sql = "SELECT toDateTime(date) AS date, delay, distance, origin, destination FROM file('flights.parquet')";
    writeFileSync(path.join(folder, 'flights.csv'), await db.queryBytes(sql, { format: 'CSVWithNames' }));
    await db.close();
    copyFileSync(dataset('airports.csv'), path.join(folder, 'airports.csv'));
  });
}

/** Its schema and its queries come with the data, from DuckDB's extension. */
function tpcds({ scale, ending }) {
  if (ending !== 'csv') fail('The tpcds suite loads from CSV.');
  return madeOnce(`tpcds-${scale}`, (folder) => {
    const { python, env } = ensureTpcds();
    run(python, [inRoot('tests/bench/tpcds.py'), folder, String(scale)], env);
  });
}

/** 200,000 points and 20,000 short ranges, scattered over the same ten million values. */
function joins({ ending }) {
  if (ending !== 'csv') fail('The joins suite has one size, and loads from CSV.');
  const scattered = (id, step) => (id * step) % 10_000_019;
  const csv = (header, count, row) => [header, ...Array.from({ length: count }, (_, id) => row(id))].join('\n');
  const range = (id, low = scattered(id, 3_819_661)) => [id, low, low + (id % 1000)];
  return madeOnce('joins', (folder) => {
    writeFileSync(
      path.join(folder, 'points.csv'),
      csv('id,t', 200_000, (id) => [id, scattered(id, 6_180_341)]),
    );
    writeFileSync(path.join(folder, 'ranges.csv'), csv('id,low,high', 20_000, range));
  });
}

/** For each suite, a function that gives the folder of its data. */
export const dataMakers = new Map(Object.entries({ tpch, dashboard, tpcds, joins }));
