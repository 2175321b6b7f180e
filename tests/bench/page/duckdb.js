// duckdb-wasm's side of the benchmark. It also judges Headrace's answers.

import { AsyncDuckDB, VoidLogger } from '@duckdb/duckdb-wasm';
import { DataType, tableFromJSON } from 'apache-arrow';

import { disagreement, withoutLimit } from './answers.js';
import { importStatement } from './duckdb-import.js';
import { bestOf, download, elapsed, sampleObjects, typicalTime } from './timing.js';

let db;
let connection;

export async function start(threads) {
  const build = threads > 1 ? 'coi' : 'eh';
  const url = (name) => new URL(`/duckdb/duckdb-${name}`, location.href).href;
  db = new AsyncDuckDB(new VoidLogger(), new Worker(url(`browser-${build}.worker.js`)));
  await db.instantiate(url(`${build}.wasm`), threads > 1 ? url('browser-coi.pthread.worker.js') : null);
  await db.open({ maximumThreads: threads });
  connection = await db.connect();
  await connection.query('SET autoinstall_known_extensions = false; SET autoload_known_extensions = false');
  if (threads > 1) await connection.query(`SET threads = ${threads}`);
}

const objects = async (sql) => (await connection.query(sql)).toArray().map((row) => row.toJSON());

export const selectOne = () => objects('SELECT 1');

export const timeSelectOne = () => typicalTime(selectOne);

export async function memory() {
  return (await objects('SELECT sum(memory_usage_bytes)::DOUBLE AS tableBytes FROM duckdb_memory()'))[0];
}

export async function exec(sql) {
  await connection.query(sql);
}

export async function fetchTable(table) {
  await db.registerFileBuffer(`${table}.csv`, await download(table));
}

export async function loadTable(table, isInferred) {
  const ms = await elapsed(() => exec(importStatement(table, `${table}.csv`, isInferred)));
  await db.dropFile(`${table}.csv`);
  return ms;
}

export function time(sql, runs) {
  return bestOf(runs, () => objects(sql));
}

function readerOf(vector) {
  const { type } = vector;
  const decimal = (value) => (type.scale === 0 ? BigInt(String(value)) : Number(`${value}e-${type.scale}`));
  const isTime = DataType.isDate(type) || DataType.isTimestamp(type);
  const convert = DataType.isDecimal(type) ? decimal : isTime ? (value) => new Date(value) : (value) => value;
  return (row) => {
    const value = vector.get(row);
    return value === null ? null : convert(value);
  };
}

async function reference(sql) {
  const table = await connection.query(sql);
  return { rowCount: table.numRows, columns: table.schema.fields.map((_, at) => readerOf(table.getChildAt(at))) };
}

/** What is wrong with Headrace's answer, if anything. */
export async function check(sql, answer) {
  const expected = await reference(sql);
  if (expected.rowCount !== answer.rows.length) return `${answer.rows.length} rows, not ${expected.rowCount}`;
  if (expected.columns.length !== answer.types.length) return 'The number of columns differs';
  if (!disagreement(answer, expected, { offset: 0, keys: expected.columns.map((_, at) => at) })) return undefined;
  const unlimited = withoutLimit(sql, answer.types.length);
  return disagreement(answer, await reference(unlimited.sql), unlimited);
}

export async function timeExchange(runs) {
  const rows = sampleObjects();
  await db.registerFileBuffer('flights.csv', await download('flights'));
  const anew = (fill) => bestOf(runs, () => connection.query('DROP TABLE IF EXISTS t').then(fill));
  const count = async () => Number((await objects('SELECT count(*) AS n FROM t'))[0].n);
  const importMs = await anew(() => connection.query("CREATE TABLE t AS FROM read_csv('flights.csv')"));
  const imported = await count();
  const insertMs = await anew(() => connection.insertArrowTable(tableFromJSON(rows), { name: 't' }));
  const rowsMs = await bestOf(runs, () => objects('SELECT * FROM t'));
  return { counts: [imported, await count()], importMs, insertMs, rowsMs };
}
