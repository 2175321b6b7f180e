// Headrace's side of the benchmark.

import { open } from '/pkg/index.js';

import { serialShare } from '../serial-share.js';
import { bestOf, download, elapsed, sampleObjects, typicalTime } from './timing.js';

let db;
let fetched;

export async function start(threads) {
  db = await open({ threads });
  if (db.threads !== threads) throw new Error(db.info.reason);
}

export const selectOne = async () => (await db.query('SELECT 1')).rows();

export const timeSelectOne = () => typicalTime(selectOne);

export async function memory() {
  const sql = 'SELECT sum(total_bytes), sum(total_rows) FROM system.tables WHERE database = currentDatabase()';
  const [tableBytes, tableRows] = (await db.query(sql)).arrays()[0].map(Number);
  return { tableBytes, tableRows };
}

export const exec = (sql) => db.exec(sql);

export async function fetchTable(table, ending) {
  fetched = await download(table, ending);
}

/** Gives the time that it takes to load the file that was fetched last. */
export async function loadTable(table, isInferred, ending) {
  const file = fetched;
  fetched = undefined;
  if (isInferred) return elapsed(() => db.load(table, file));
  const format = ending === 'csv' ? 'CSVWithNames' : 'Parquet';
  const columns = (await db.query(`DESCRIBE TABLE ${table}`)).rows();
  const params = { structure: columns.map(({ name, type }) => `\`${name}\` ${type}`).join(', ') };
  const insert = `INSERT INTO ${table} SELECT * FROM file('data', '${format}', {structure:String})`;
  await db.registerFile('data', file);
  const ms = await elapsed(() => db.exec(insert, { params }));
  await db.unregisterFile('data');
  return ms;
}

export const timeOnce = (sql) => elapsed(async () => (await db.query(sql)).rows());

/** Each trace gives an upper bound, so the least of them is the best. */
export async function leastSerialShare(sql, runs) {
  let least = 1;
  for (let run = 0; run < runs; run++) {
    const { trace, stats } = await db.query(sql, { trace: { maxEvents: 1_000_000 } });
    least = Math.min(least, serialShare(trace.events, stats.elapsedMs));
  }
  return least;
}

export async function time(sql, runs) {
  let result;
  const ms = await bestOf(runs, async () => (result = await db.query(sql)).rows());
  return { ms, answer: { types: result.schema.map((field) => field.type), rows: result.arrays() } };
}

export async function timeExchange(runs) {
  const [file, objects] = [await download('flights'), sampleObjects()];
  const anew = (fill) => bestOf(runs, () => db.exec('DROP TABLE IF EXISTS t').then(fill));
  const count = async () => (await db.query('SELECT count() FROM t')).arrays()[0][0];
  const importMs = await anew(() => db.load('t', file));
  const imported = await count();
  const insertMs = await anew(() => db.insert('t', objects));
  const rowsMs = await bestOf(runs, async () => (await db.query('SELECT * FROM t')).rows());
  return { bytes: file.length, counts: [imported, await count()], importMs, insertMs, rowsMs };
}
