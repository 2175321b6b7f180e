// Values and parameters of every type against a current ClickHouse. The cases are the engine's own.

import assert from 'node:assert/strict';
import { after, it } from 'node:test';

import { open } from 'headrace';

import { failsWith, valueOf } from '../node/support.js';
import { instant, MISFITS, VALUES } from '../node/value-cases.js';
import { startChdb } from './support.js';

const server = await startChdb();
const db = await open({ server: { url: server.url } });
const engine = await open({ threads: 1, allowedOrigins: [server.url], settings: { dialect: 'clickhouse' } });
after(() => Promise.all([db.close(), engine.close(), server.stop()]));

const bound = (type, v) => valueOf(db, `SELECT {v:${type}}`, { params: { v } });

for (const [index, [type, value, text]] of VALUES.entries()) {
  it(`come back from a parameter, from insert and through remote(): ${type}`, async () => {
    // A server reads -0.5 seconds as 0.5, and a parameter has no other form that is free of the time zone.
    if (text?.startsWith('1969-12-31 23:59:59')) await failsWith(bound(type, value), 'BAD_QUERY_PARAMETER', /1969/);
    else assert.deepEqual(await bound(type, value), value);
    if (text) assert.deepEqual(await bound(type, text), value);
    await db.exec(`CREATE TABLE t${index} (v ${type}) ENGINE = Memory`);
    await db.insert(`t${index}`, [{ v: value }]);
    assert.deepEqual(await valueOf(db, `SELECT v FROM t${index}`), value);
    assert.deepEqual(await valueOf(engine, `SELECT v FROM remote('${server.url}', default.t${index})`), value);
  });
}

it('are refused where they do not fit', async () => {
  for (const [type, value] of MISFITS) await failsWith(bound(type, value), 'BAD_QUERY_PARAMETER', /parameter v/);
});

it('are bound by the sql tag, never spliced', async () => {
  const values = ["'; DROP TABLE t; --\t\n\\", 1.5, -7, 2n ** 70n, true, null, instant, [1, 2], [1, 'a'], { a: [1] }];
  for (const value of values) assert.deepEqual(await db.sql`SELECT ${value} AS v`, [{ v: value }]);
});

it('are those of the engine over many rows, plain and exact', async () => {
  const sql = `
    SELECT number * 1000000000000 AS big, toLowCardinality(nullIf(toString(number % 300), '7')) AS word,
      arrayMap(n -> toLowCardinality(toString(n)), range(number % 3)) AS words, if(number % 2, NULL, toInt128(number)) AS wide,
      toDecimal64(number, 3) / 8 AS price, toDate(number % 20000) AS day, toDateTime64(number, 6) AS at,
      map(toString(number), [number]) AS lists, toIPv6(concat('1:0:0:', hex(number % 256), ':0:0:0:1')) AS address
    FROM numbers(70000)`;
  for (const exact of [false, true]) {
    const [theirs, ours] = await Promise.all([db, engine].map((each) => each.query(sql, { exact })));
    assert.deepEqual(theirs.columns(), ours.columns());
  }
});

it('name a type that has no value in JavaScript', async () => {
  await failsWith(db.query('SELECT sumState(1) AS d'), 'NOT_IMPLEMENTED', /AggregateFunction.* of the column d/);
  await db.exec('CREATE TABLE mixed ENGINE = Memory AS SELECT sumState(1) AS d, 5 AS n');
  const remote = `remote('${server.url}', default.mixed)`;
  await failsWith(engine.query(`SELECT d FROM ${remote}`), 'NOT_IMPLEMENTED', /AggregateFunction/);
  assert.equal(await valueOf(engine, `SELECT n FROM ${remote}`), 5);
});

it('carry JSON, Dynamic and times of day both ways', async () => {
  await db.exec('CREATE TABLE events (props JSON, any Dynamic, at Time64(3)) ENGINE = Memory');
  const rows = [{ props: { plan: 'pro', big: 2n ** 60n, tags: ['a'], user: { age: 7 } }, any: 5, at: '10:20:30.500' }];
  await db.insert('events', rows);
  assert.deepEqual((await db.query('SELECT * FROM events')).rows(), rows);
  assert.deepEqual((await engine.query(`SELECT * FROM remote('${server.url}', default.events)`)).rows(), rows);
});

it('take the time zone and the database of open()', async () => {
  await db.exec('CREATE DATABASE shop');
  const own = await open({ server: { url: server.url, database: 'shop' }, timezone: 'Asia/Tokyo' });
  assert.equal(await own.queryText('SELECT toDateTime(0), currentDatabase()'), '1970-01-01 09:00:00\tshop\n');
  await own.close();
});

it("carry a current server's names of errors", async () => {
  await assert.rejects(db.query("SELECT toInt8('x')"), { code: 6, type: 'CANNOT_PARSE_TEXT' });
});

it('mean the same in a filter that remote() sends down', async () => {
  const table = `
    CREATE TABLE filtered ENGINE = Memory AS
    SELECT number AS n, toFloat32(n / 10) AS f, toDecimal64(n, 2) / 4 AS d, toDate('2024-01-01') + n AS day,
      toDateTime(1700000000 + n * 3600, 'Asia/Tokyo') AS at, toDateTime64(1700000000 + n, 3) AS fine, n % 2 = 0 ? true : false AS flag,
      CAST(n % 2 + 1, 'Enum8(\\'a\\' = 1, \\'b\\' = 2)') AS kind, nullIf(n % 3, 0) AS maybe, toLowCardinality(toString(n)) AS word,
      toInt128(n) - 5 AS wide, if(n = 3, nan, n / 2) AS odd
    FROM numbers(20)`;
  await Promise.all([db.exec(table), engine.exec(table)]);
  const conditions = [
    'f = 0.1',
    'f > toFloat32(0.3)',
    'd >= toDecimal64(1.25, 2)',
    "day < '2024-01-05'",
    "at > '2023-11-15 12:00:00'",
    "fine <= '2023-11-14 22:13:25.000'",
    'flag',
    'NOT flag OR n = 2',
    "kind = 'b'",
    "kind IN ('a')",
    'maybe NOT IN (1)',
    'NOT (maybe IN (1))',
    'maybe IS NULL',
    "word LIKE '1%'",
    "word IN ('3', '4')",
    'wide < -2',
    'n IN (-1, 3)',
    'n > -1',
    'odd > 4.5',
    'NOT (4.5 <= odd)',
    'odd = odd',
    'maybe NOT IN (1, NULL)',
    'd > 1.251',
    'f = 0.5',
    "day > DATE '1800-01-01'",
    'length(word) = 2',
  ];
  for (const condition of conditions) {
    for (const dialect of ['standard', 'clickhouse']) {
      const ask = (from) =>
        engine.queryText(`SELECT n FROM ${from} WHERE ${condition} ORDER BY n`, { settings: { dialect } });
      assert.equal(
        await ask(`remote('${server.url}', default.filtered)`),
        await ask('filtered'),
        `${dialect}: ${condition}`,
      );
    }
  }
});
