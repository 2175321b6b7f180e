// Choosing a dialect, and the standard dialect's statements, through the public API.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { open } from 'headrace';
import { createFetch } from 'headrace/fetch';

import { failsWith, valueOf } from './support.js';

async function opened(context, options) {
  const db = await open({ threads: 1, ...options });
  context.after(() => db.close());
  return db;
}

test('open takes settings, and info tells the dialect', async (context) => {
  const standard = await opened(context);
  const clickhouse = await opened(context, { settings: { dialect: 'clickhouse', limit: 1 } });
  assert.deepEqual([standard.info.dialect, clickhouse.info.dialect], ['standard', 'clickhouse']);
  assert.equal(await valueOf(standard, String.raw`SELECT '\n'`), '\\n');
  assert.deepEqual((await clickhouse.query(String.raw`SELECT '\n' FROM numbers(2)`)).arrays(), [['\n']]);
  await failsWith(open({ threads: 1, settings: { dialect: 'oracle' } }), 'INVALID_SETTING_VALUE');
  await failsWith(open({ threads: 1, settings: { nothing: 1 } }), 'UNKNOWN_SETTING');
  await failsWith(open({ settings: 'clickhouse' }), 'BAD_ARGUMENTS');
});

test('a SET that is not awaited holds for the next call', async (context) => {
  const db = await opened(context);
  const [, text] = await Promise.all([db.exec("SET dialect = 'clickhouse'"), valueOf(db, String.raw`SELECT '\n'`)]);
  assert.equal(text, '\n');
});

test("fetch answers in ClickHouse's dialect", async (context) => {
  const db = await opened(context);
  const response = await createFetch(db)('http://db/', { method: 'POST', body: "SELECT length('é')" });
  assert.equal(await response.text(), '2\n');
  assert.equal(await valueOf(db, "SELECT length('é')"), 1);
});

test('names and values with backslashes mean the same in both dialects', async (context) => {
  for (const dialect of ['standard', 'clickhouse']) {
    const [db, odd] = [await opened(context, { settings: { dialect } }), "a\\n'b"];
    await db.insert(odd, [{ [odd]: odd }]);
    const params = { name: odd };
    assert.deepEqual((await db.query('SELECT * FROM {name:Identifier}', { params })).rows(), [{ [odd]: odd }]);
    assert.deepEqual(await db.sql`SELECT ${{ [odd]: odd }} AS v`, [{ v: { [odd]: odd } }]);
    assert.equal(await valueOf(db, 'SHOW COLUMNS FROM {name:Identifier}', { params }), odd);
  }
});

test('insert and load keep to keys and NOT NULL', async (context) => {
  const db = await opened(context);
  await db.exec('CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT NOT NULL, n Int32)');
  await db.insert('t', [{ ID: 1, name: 'a' }]);
  const [load, refused] = [(text) => db.load('t', new Blob([text])), 'CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN'];
  await failsWith(db.insert('t', [{ id: 1, name: 'b' }]), 'VIOLATED_CONSTRAINT', /\(id\) = \(1\)/);
  await failsWith(db.insert('t', [{ id: 2, name: 'b' }, { id: 3 }]), refused, /name/);
  await failsWith(load('id,name,n\n,b,1\n'), refused, /id/);
  await failsWith(load('id,name,n\n2,b,\\N\n'), refused);
  await failsWith(db.exec('INSERT INTO t FORMAT JSONEachRow {"id": 2, "name": "b", "n": null}'), refused);
  assert.deepEqual(await db.sql`SELECT * FROM t`, [{ id: 1, name: 'a', n: 0 }]);
});

test('a watch sees a transaction only once it commits', async (context) => {
  const db = await opened(context);
  await db.exec('CREATE TABLE t (n INTEGER); BEGIN; INSERT INTO t VALUES (1)');
  let called;
  const next = () => new Promise((resolve) => (called = resolve));
  const first = next();
  context.after(db.watch('SELECT count(*) FROM t', (result) => called(result.arrays()[0][0])));
  assert.equal(await first, 0);
  const second = next();
  await db.exec('INSERT INTO t VALUES (2); COMMIT');
  assert.equal(await second, 2);
});
