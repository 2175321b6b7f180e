// Headrace's side of the benchmark.

import { open } from '/pkg/index.js';

import { bestOf, download, elapsed, sampleObjects, typicalTime } from './timing.js';

let db;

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

export async function load(schema, tables, ending = 'csv') {
  const format = ending === 'csv' ? 'CSVWithNames' : 'Parquet';
  await db.exec(schema);
  let ms = 0;
  for (const table of tables) {
    const columns = (await db.query(`DESCRIBE TABLE ${table}`)).rows();
    const params = { structure: columns.map(({ name, type }) => `\`${name}\` ${type}`).join(', ') };
    const insert = `INSERT INTO ${table} SELECT * FROM file('data', '${format}', {structure:String})`;
    await db.registerFile('data', await download(table, ending));
    ms += await elapsed(() => db.exec(insert, { params }));
    await db.unregisterFile('data');
  }
  return ms;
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
