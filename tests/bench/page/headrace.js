// Headrace's side of the benchmark.

import { open } from '/pkg/index.js';

import { bestOf, download, elapsed } from './timing.js';

let db;

export async function start(threads) {
  db = await open({ threads });
  if (db.threads !== threads) throw new Error(db.info.reason);
}

export async function load(schema, tables) {
  await db.exec(schema);
  let ms = 0;
  for (const table of tables) {
    const columns = (await db.query(`DESCRIBE TABLE ${table}`)).rows();
    const params = { structure: columns.map(({ name, type }) => `\`${name}\` ${type}`).join(', ') };
    const insert = `INSERT INTO ${table} SELECT * FROM file('data.csv', 'CSVWithNames', {structure:String})`;
    await db.registerFile('data.csv', await download(table));
    ms += await elapsed(() => db.exec(insert, { params }));
    await db.unregisterFile('data.csv');
  }
  return ms;
}

export async function time(sql, runs) {
  let result;
  const ms = await bestOf(runs, async () => (result = await db.query(sql)).rows());
  return { ms, answer: { types: result.schema.map((field) => field.type), rows: result.arrays() } };
}
