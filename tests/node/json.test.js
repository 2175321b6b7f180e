// JSON, Dynamic and Variant columns through the public API, and the features that need a browser's Intl.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { failsWith, newFolder, onBothBuilds, valueOf, withOpen } from './support.js';

const EVENTS = [
  { id: 1, props: { plan: 'pro', seats: 3, geo: { lat: 1.5 }, tags: ['a', 1], 'a.b': true } },
  { id: 2, props: { plan: 'free', seats: 'many', none: null, empty: {}, list: [{ k: 1 }, { k: 'é' }] } },
  { id: 3, props: null },
];

const rowsOf = async (db, sql, options) => (await db.query(sql, options)).rows();
const typeOf = async (db, table, column) =>
  (await rowsOf(db, `DESCRIBE ${table}`)).find(({ name }) => name === column).type;

onBothBuilds('JSON columns', (db, threads) => {
  test('objects that vary become a JSON column, and come back as they were', async () => {
    await db.insert('events', EVENTS);
    assert.equal(await typeOf(db, 'events', 'props'), 'Nullable(JSON)');
    assert.deepEqual(await rowsOf(db, 'SELECT * FROM events ORDER BY id'), EVENTS);
    assert.deepEqual(await rowsOf(db, 'SELECT props.seats AS seats, props.geo AS geo FROM events ORDER BY id'), [
      { seats: 3, geo: { lat: 1.5 } },
      { seats: 'many', geo: null },
      { seats: null, geo: null },
    ]);
  });

  test('a Dynamic column keeps the kinds of its values', async () => {
    await db.exec('CREATE TABLE mixed (v Dynamic)');
    const rows = [{ v: 1 }, { v: 'a' }, { v: true }, { v: null }, { v: [1.5] }];
    await db.insert('mixed', rows);
    assert.deepEqual(await rowsOf(db, 'SELECT * FROM mixed'), rows);
  });

  test('large integers and a key named __proto__ survive', async () => {
    const text = '{"__proto__":{"x":1},"big":9007199254740993}';
    const value = await valueOf(db, 'SELECT {text:String}::JSON', { params: { text } });
    assert.deepEqual(Object.entries(value), [
      ['__proto__', { x: 1 }],
      ['big', 9007199254740993n],
    ]);
    assert.deepEqual(await valueOf(db, 'SELECT {value:JSON}', { params: { value } }), value);
  });

  for (const format of ['JSONEachRow', 'JSON', 'CSVWithNames', 'TSVWithNames', 'Native', 'Parquet', 'Arrow']) {
    test(`they pass through ${format}`, async () => {
      await db.exec('CREATE OR REPLACE TABLE copy (id INT, props JSON)');
      await db.load('copy', await db.queryBytes('SELECT * FROM events', { format }), { format });
      assert.deepEqual(await rowsOf(db, 'SELECT * FROM copy ORDER BY id'), EVENTS);
    });
  }

  test('load makes a JSON column of objects that vary', async () => {
    await db.load('loaded', new Blob([EVENTS.map((event) => JSON.stringify(event)).join('\n')]));
    assert.deepEqual(await rowsOf(db, 'SELECT * FROM loaded ORDER BY id'), EVENTS);
  });

  test('a table that insert made takes objects of another shape later', async () => {
    const rows = [{ props: { a: 1 } }, { props: { a: 'x', b: [2] } }];
    for (const row of rows) await db.insert('growing', [row]);
    assert.deepEqual(await rowsOf(db, 'SELECT * FROM growing'), rows);
  });

  test('they are saved and kept, with dictionaries, TTL and indexes', async (context) => {
    const persist = newFolder(context);
    const probe = `
      SELECT count(*) AS n, sum(j.n) AS total, count(j.k77) AS rare, max(d) AS d, max(dictGet('names', 'name', j.n)) AS name
      FROM kept WHERE j.plan = 'p1' AND hasToken(line, 'word')`;
    const [expected, saved] = await withOpen({ threads, persist }, async (first) => {
      await first.exec(`
        CREATE TABLE kept (at DateTime DEFAULT now(), j JSON, d Dynamic, line String, INDEX words line TYPE tokenbf_v1(1, 1, 1))
        ENGINE = MergeTree ORDER BY at TTL at + INTERVAL 1 YEAR;
        INSERT INTO kept (j, d, line) SELECT format('{{"plan":"p{}","n":{},"k{}":1}}', number % 2, number, number), number, 'a word' FROM numbers(20000);
        CREATE DICTIONARY names (id UInt64, name String DEFAULT '') PRIMARY KEY id
        SOURCE(CLICKHOUSE(QUERY 'SELECT 7 AS id, ''it''''s'' AS name')) LAYOUT(HASHED()) LIFETIME(0)`);
      return [await rowsOf(first, probe), await first.save()];
    });
    assert.deepEqual(expected, [{ n: 10000, total: 1e8, rare: 1, d: 19999, name: "it's" }]);
    for (const options of [{ persist }, { from: saved }]) {
      assert.deepEqual(await withOpen({ threads, ...options }, (again) => rowsOf(again, probe)), expected);
    }
  });

  test('the types of the standard dialect stay themselves in a saved database', async () => {
    await db.exec(
      `CREATE TABLE shifts AS SELECT TIME '09:30' AS at, '{}'::JSON AS j; CREATE VIEW seen AS SELECT * FROM shifts`,
    );
    const rows = await withOpen({ threads, from: await db.save() }, async (copy) => {
      await copy.insert('shifts', [{ at: '10:00:00', j: { none: null, day: '2024-03-01' } }]);
      return rowsOf(copy, 'SELECT * FROM seen ORDER BY at');
    });
    assert.deepEqual(rows, [
      { at: '09:30:00', j: {} },
      { at: '10:00:00', j: { none: null, day: '2024-03-01' } },
    ]);
  });

  test('times of day and BFloat16 are plain values', async () => {
    const [row] = await rowsOf(
      db,
      `SELECT '-100:00:01'::Time64(0) AS a, '10:00:00.5'::Time64(3) AS b, TIME '09:30' AS c, toBFloat16(1.5) AS d`,
    );
    assert.deepEqual(row, { a: '-100:00:01', b: '10:00:00.500', c: '09:30:00', d: 1.5 });
  });

  test('COLLATE sorts as a language does', async () => {
    await db.insert(
      'words',
      ['z', 'Ä', null, 'a', 'B'].map((word) => ({ word })),
    );
    const sorted = async (order) => (await db.query(`SELECT word FROM words ORDER BY ${order}`)).arrays().flat();
    assert.deepEqual(await sorted(`word COLLATE "de-DE"`), ['a', 'Ä', 'B', 'z', null]);
    assert.deepEqual(await sorted(`word DESC NULLS FIRST COLLATE 'sv' LIMIT 3`), [null, 'Ä', 'z']);
    assert.deepEqual(await sorted(`(word IS NULL, [word]) COLLATE 'sv'`), ['a', 'B', 'z', 'Ä', null]);
    assert.equal(await valueOf(db, `SELECT string_agg(word, '' ORDER BY word COLLATE de) FROM words`), 'aÄBz');
    await failsWith(sorted(`word COLLATE 'zz'`), 'BAD_ARGUMENTS', /no collation/);
    await failsWith(sorted(`length(word) COLLATE 'de'`), 'BAD_ARGUMENTS', /for strings/);
  });
});
