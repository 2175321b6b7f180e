// Times work whose cost must grow no faster than n log n, at one size and at ten times that, in Node.
// docs/contributing/benchmarks.md has the method.

import { parseArgs } from 'node:util';

import { buildOptions, buildPackage } from '../../web/scripts/package.js';
import { factors, record } from './record.js';

const options = { ...buildOptions, match: { type: 'string', default: '' }, 'no-build': { type: 'boolean' } };
const { values } = parseArgs({ options });
const RUNS = 3;

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const TABLE = 'CREATE OR REPLACE TABLE t (id INTEGER, name TEXT)';

const queued =
  (insert, schema = TABLE) =>
  async (db, count) => {
    await db.exec(schema);
    return () => Promise.all(times(count, (id) => insert(db, id)));
  };
const insertObject = (db, id) => db.insert('t', [{ id, name: `name ${id}` }]);

const windowed = (call, frame) => (db, count) => () =>
  db.query(`SELECT max(w) FROM (SELECT ${call} OVER (ORDER BY number ${frame(count)}) AS w
    FROM (SELECT number, intHash32(number) % ${count} AS x FROM numbers(${count})))`);
const [growing, sliding] = [() => '', (count) => `ROWS ${count / 10} PRECEDING`];

const valueRows = (count) => times(count, (id) => `(${id}, 'name ${id}')`).join(', ');

/** Each has its smaller size, and a function that prepares the task of a size. */
const CASES = {
  'Queued inserts of one object': [4000, queued(insertObject)],
  'Queued INSERTs of one row': [4000, queued((db, id) => db.sql`INSERT INTO t VALUES (${id}, ${`name ${id}`})`)],
  'Queued inserts under a view': [
    400,
    queued(insertObject, `${TABLE}; CREATE MATERIALIZED VIEW IF NOT EXISTS v ENGINE = Memory AS SELECT id FROM t`),
  ],
  'Running median': [40_000, windowed('median(x)', growing)],
  'Running mode': [40_000, windowed('mode(x)', growing)],
  'Sliding median': [40_000, windowed('median(x)', sliding)],
  'Sliding distinct count': [40_000, windowed('count(DISTINCT x)', sliding)],
  'Sliding standard deviation': [40_000, windowed('stddev(x)', sliding)],
  'Sliding argMax': [40_000, windowed('argMax(number, x)', sliding)],
  'INSERT with rows of VALUES': [
    10_000,
    (db, count) => () => db.exec(`${TABLE}; INSERT INTO t VALUES ${valueRows(count)}`),
  ],
  'SELECT from rows of VALUES': [
    10_000,
    (db, count) => () => db.query(`SELECT count() FROM (VALUES ${valueRows(count)}) AS v (id, name)`),
  ],
  '500 inserts in turn, among tables': [
    300,
    async (db, count) => {
      await db.exec([TABLE, ...times(count, (at) => `CREATE TABLE other${at} (id SERIAL, name TEXT)`)].join(';'));
      return async () => {
        for (let id = 0; id < 500; id++) await insertObject(db, id);
      };
    },
  ],
};

async function bestMs(prepare, count) {
  const db = await (await import('headrace')).open({ threads: 1 });
  try {
    const task = await prepare(db, count);
    let best = Infinity;
    for (let run = 0; run <= RUNS; run++) {
      const startedAt = performance.now();
      await task();
      best = Math.min(best, performance.now() - startedAt);
    }
    return best;
  } finally {
    await db.close();
  }
}

if (!values['no-build']) await buildPackage(values);
const results = {};
for (const [title, [size, prepare]] of Object.entries(CASES).filter(([title]) => title.includes(values.match))) {
  const [ms, largerMs] = [await bestMs(prepare, size), await bestMs(prepare, 10 * size)];
  const growth = +(largerMs / ms).toFixed(1);
  results[title] = { size, ms: Math.round(ms), 'ten times the size, ms': Math.round(largerMs), growth };
}
console.table(results);
if (!values.match) {
  const growths = (pattern) =>
    Object.keys(results)
      .filter((title) => pattern.test(title))
      .map((title) => results[title].growth);
  const perSecond = (title) =>
    (Math.round((10 * results[title].size) / results[title]['ten times the size, ms']) * 1000).toLocaleString('en-US');
  record('bench:growth', {
    'Queued inserts of one row a second, as objects / in SQL': Object.keys(results)
      .slice(0, 2)
      .map(perSecond)
      .join(' / '),
    'Ten times the rows, at worst: window aggregates / `VALUES`': factors(
      [/^(Running|Sliding)/, /VALUES/].map((own) => Math.max(...growths(own))),
      1,
    ),
    'An insert among 3,000 tables, to one among 300': factors(growths(/among tables/), 1),
  });
}
