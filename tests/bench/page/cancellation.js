// Aborts statements at random moments, and times how long it is until the call has rejected and the engine has answered another.

import { open } from '/pkg/index.js';

import { Random } from '../../hunt/random.js';

const ROWS = 3_000_000;
const SETUP = `CREATE TABLE t ENGINE = MergeTree ORDER BY id AS SELECT number AS id, intHash64(number) AS key,
  concat('user-', toString(intHash32(number) % 1000000)) AS name, intHash32(number) % 1000 / 8 AS amount FROM numbers_mt(${ROWS})`;

const query = (sql) => (db, options) => db.exec(`${sql} FORMAT Null`, options);

async function statementsOf(db) {
  const fileOf = async (format) => new Blob([await db.queryBytes('SELECT * FROM t LIMIT 1000000', { format })]);
  const load = (file) => (db, options) => db.load('copy', file, options);
  return [
    ['Scans', 'arithmetic', query('SELECT max(number % 1001) FROM numbers_mt(100000000)')],
    [
      'Scans',
      'regular expression',
      query("SELECT count() FROM t WHERE match(concat(name, toString(key)), '1.*2.*3.*4$')"),
    ],
    ['Aggregations', 'by integer', query('SELECT key, sum(amount) FROM t GROUP BY key')],
    ['Aggregations', 'by string', query('SELECT name, count(), avg(amount) FROM t GROUP BY name')],
    ['Aggregations', 'distinct count', query('SELECT uniqExact(key) FROM t')],
    ['Joins', 'on integer', query('SELECT sum(b.amount) FROM t AS a JOIN t AS b USING key')],
    ['Joins', 'on string', query('SELECT sum(b.amount) FROM t AS a JOIN t AS b USING name')],
    ['Sorts', 'by integer', query('SELECT * FROM t ORDER BY key')],
    ['Sorts', 'by string', query('SELECT * FROM t ORDER BY name, amount')],
    ['Sorts', 'window', query('SELECT sum(amount) OVER (ORDER BY key ROWS 100 PRECEDING) FROM t')],
    ['Imports', 'CSV', load(await fileOf('CSVWithNames'))],
    ['Imports', 'Parquet', load(await fileOf('Parquet'))],
    [
      'Imports',
      'sorted table',
      (db, options) => db.exec('CREATE TABLE copy ENGINE = MergeTree ORDER BY (name, key) AS SELECT * FROM t', options),
    ],
  ];
}

/** For each statement, the milliseconds of each abort that came before its end. */
export async function timeAborts({ threads, aborts }) {
  const [db, random, results] = [await open({ threads }), new Random(1), []];
  await db.exec(SETUP);
  for (const [group, name, run] of await statementsOf(db)) {
    const startedAt = performance.now();
    await run(db, {});
    const [wholeMs, times] = [performance.now() - startedAt, []];
    while (times.length < aborts) {
      await db.exec('DROP TABLE IF EXISTS copy');
      const controller = new AbortController();
      let abortedAt;
      const abort = () => {
        abortedAt = performance.now();
        controller.abort();
      };
      const timer = setTimeout(abort, random.below(wholeMs));
      await run(db, { signal: controller.signal }).catch((error) => {
        if (error !== controller.signal.reason) throw error;
      });
      clearTimeout(timer);
      await db.query('SELECT 1');
      if (abortedAt) times.push(performance.now() - abortedAt);
    }
    await db.exec('DROP TABLE IF EXISTS copy');
    results.push({ group, name, times });
  }
  return results;
}
