// What a database does until it is killed, and the check of what is left. It runs in Node and in a page.

import { Random } from '../random.js';

export const MEMORY_LIMIT = 64 << 20;

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS entries (write UInt32, noise UInt64) ENGINE = MergeTree ORDER BY noise;
  CREATE TABLE IF NOT EXISTS mirror (write UInt32) ENGINE = Memory;
  CREATE TABLE IF NOT EXISTS counter ENGINE = Memory AS SELECT toUInt64(0) AS total;
  CREATE MATERIALIZED VIEW IF NOT EXISTS totals ENGINE = SummingMergeTree ORDER BY write
    AS SELECT write, count() AS rows FROM entries GROUP BY write`;

/** The errors by which a call says that it changed nothing, and those that leave it open. */
const NOT_APPLIED = ['NOT_A_LEADER', 'INVALID_TRANSACTION', 'MEMORY_LIMIT_EXCEEDED'];
const IN_DOUBT = ['ABORTED', 'UNKNOWN_STATUS_OF_INSERT'];

const SPILLED_KEYS = 3_000_000;
const SPILLING = `SELECT count() AS n FROM (SELECT intHash64(number) AS k, count() FROM numbers(${SPILLED_KEYS}) GROUP BY k)`;

// A write's number says what it does, so that one whose start was never reported can be checked too.
const rowsOf = (write) => [1, 7, 300, 20_000][write % 4];
const kindOf = (write) => KINDS[write % KINDS.length];
const inserting = (write) => `INSERT INTO entries SELECT ${write}, rand64() FROM numbers(${rowsOf(write)})`;
const transacting = (write) => [
  inserting(write),
  `INSERT INTO mirror VALUES (${write})`,
  `UPDATE counter SET total = total + ${write} WHERE true`,
];

async function inTransaction(db, run) {
  try {
    await run();
  } catch (error) {
    await db.exec('ROLLBACK');
    throw error;
  }
}

const WRITES = {
  select: (db, write) => db.exec(inserting(write)),
  rows: (db, write) =>
    db.insert('entries', {
      write: new Uint32Array(rowsOf(write)).fill(write),
      noise: Array.from({ length: rowsOf(write) }, (_, row) => row * write),
    }),
  file: (db, write) => db.load('entries', new Blob([`${write},5\n`.repeat(rowsOf(write))]), { format: 'CSV' }),
  script: (db, write) => inTransaction(db, () => db.exec(['BEGIN', ...transacting(write), 'COMMIT'].join(';'))),
  calls: (db, write) =>
    inTransaction(db, async () => {
      for (const sql of ['BEGIN', ...transacting(write), 'COMMIT']) await db.exec(sql);
    }),
};
const KINDS = Object.keys(WRITES);
const isTransaction = (write) => ['script', 'calls'].includes(kindOf(write));

async function attempt(db, write, report) {
  try {
    await WRITES[kindOf(write)](db, write);
    report({ write, outcome: 'applied' });
  } catch (error) {
    if (NOT_APPLIED.includes(error.type)) report({ write, outcome: 'refused' });
    else if (IN_DOUBT.includes(error.type)) report({ write, outcome: 'in doubt' });
    else throw error;
    if (error.type === 'ABORTED') throw error;
  }
}

async function spill(db, report) {
  report({ phase: 'spill' });
  const [{ n }] = (await db.query(SPILLING)).rows();
  if (n !== SPILLED_KEYS) throw new Error(`A spilled query found ${n} keys`);
}

async function read(db) {
  const [{ n }] = await db.sql`SELECT (SELECT count() FROM entries) - (SELECT coalesce(sum(rows), 0) FROM totals) AS n`;
  if (Number(n) !== 0) throw new Error(`A table and its view differ by ${n} rows`);
}

/** Works until the database is closed. Writes have numbers from `firstWrite` on. Any fault is thrown. */
export async function work(db, { seed, firstWrite, spills }, report) {
  const random = new Random(seed);
  const tolerate = (error) => (NOT_APPLIED.includes(error.type) ? undefined : Promise.reject(error));
  const settle = (error) => (error.type === 'UNFINISHED' ? undefined : tolerate(error));
  for (let isMade = false; !isMade;) await db.exec(SCHEMA).then(() => (isMade = true), settle);
  report({ phase: 'write' });
  for (let next = firstWrite, step = 0; ; step++) {
    if (spills && step === 2) {
      await spill(db, report).catch(tolerate);
      report({ phase: 'write' });
    }
    // Dead data, so that the files are compacted.
    const churn = 'CREATE OR REPLACE TABLE scratch ENGINE = Memory AS SELECT rand64() AS n FROM numbers(100000)';
    if (random.chance(15)) await db.exec(churn).catch(tolerate);
    // A transaction would take in the calls beside it.
    const writes = [next++];
    while (!isTransaction(writes[0]) && !isTransaction(next) && random.chance(60)) writes.push(next++);
    await Promise.all([read(db).catch(tolerate), ...writes.map((write) => attempt(db, write, report))]);
  }
}

/** `outcomes` are pairs of a write and what its caller was told. Gives the faults. */
export async function check(db, outcomes) {
  await db.exec(SCHEMA);
  const counts = async (sql) => new Map((await db.query(sql)).arrays().map((row) => row.map(Number)));
  const entries = await counts('SELECT write, count() FROM entries GROUP BY write');
  const totals = await counts('SELECT write, sum(rows) FROM totals GROUP BY write');
  const mirror = await counts('SELECT write, count() FROM mirror GROUP BY write');
  const faults = [];
  for (const [write, outcome] of outcomes) {
    if (outcome === 'applied' && !entries.has(write)) faults.push(`Write ${write} was acknowledged, and is lost`);
    if (outcome === 'refused' && entries.has(write)) faults.push(`Write ${write} was refused, and is there`);
  }
  for (const write of new Set([...entries.keys(), ...totals.keys(), ...mirror.keys()])) {
    const found = [entries, totals, mirror].map((table) => table.get(write) ?? 0).join();
    const expected = [rowsOf(write), rowsOf(write), Number(isTransaction(write))].join();
    if (found !== expected) faults.push(`Write ${write} (${kindOf(write)}) left ${found} rows, and not ${expected}`);
  }
  const [total, sum] = [await db.queryText('SELECT total FROM counter'), [...mirror.keys()].reduce((a, b) => a + b, 0)];
  if (total !== `${sum}\n`) faults.push(`The counter is ${total.trim()}, and not ${sum}`);
  return faults;
}

/** Whether the tables of tests/saved/version-1 are whole. */
export async function checkMigrated(db, { sql, answer }) {
  const text = await db.queryText(sql, { settings: { dialect: 'clickhouse' } });
  return text === answer ? [] : ['The tables of format 1 have changed'];
}
