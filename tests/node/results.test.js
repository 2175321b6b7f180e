// The shapes in which a result can be had.

import assert from 'node:assert/strict';
import { it } from 'node:test';

import { failsWith, onBothBuilds, valueOf } from './support.js';

onBothBuilds('results', (db) => {
  it('give rows, arrays, columns, a schema and statistics', async () => {
    const result = await db.query('SELECT toInt32(number) AS n, toString(number) AS s FROM numbers(2)');
    assert.deepEqual(result.rows(), [
      { n: 0, s: '0' },
      { n: 1, s: '1' },
    ]);
    assert.deepEqual([...result], result.rows());
    assert.deepEqual(result.arrays(), [
      [0, '0'],
      [1, '1'],
    ]);
    assert.deepEqual(result.columns(), { n: Int32Array.of(0, 1), s: ['0', '1'] });
    assert.deepEqual(result.schema, [
      { name: 'n', type: 'Int32' },
      { name: 's', type: 'String' },
    ]);
    assert.deepEqual([result.rowCount, result.stats.rowsRead, result.stats.bytesRead], [2, 2, 16]);
    assert.ok(result.stats.elapsedMs > 0);
  });

  it('keep their schema when they have no rows', async () => {
    const result = await db.query('SELECT number FROM numbers(0)');
    assert.deepEqual([result.rows(), result.columns()], [[], { number: new Float64Array() }]);
  });

  it('join many blocks, and give a column one type in all of them', async () => {
    const sql = 'SELECT number + 9007199254000000 AS big, toString(number) AS text FROM numbers(1000000)';
    const { big, text } = (await db.query(sql)).columns();
    assert.deepEqual([big.length, big[0], big.at(-1)], [1e6, 9007199254000000n, 9007199254999999n]);
    assert.ok(text.every((value, row) => value === String(row)));
  });

  it('do not let what lies under a NULL choose the exact form', async () => {
    const sql = 'SELECT nullIf(number * 9007199254740993, 9007199254740993) AS v FROM numbers(2)';
    assert.deepEqual((await db.query(sql)).columns().v, [0, null]);
  });

  it('hold the row of totals apart', async () => {
    const result = await db.query('SELECT number % 2 AS k, count() AS c FROM numbers(5) GROUP BY k WITH TOTALS');
    assert.deepEqual([result.rowCount, result.totals], [2, { k: 0, c: 5 }]);
  });

  it('always turn into JSON', async () => {
    const result = await db.query('SELECT 18446744073709551615 AS big, count() AS `__proto__`');
    assert.equal(JSON.stringify(result), '[{"big":"18446744073709551615","__proto__":1}]');
  });

  it('are those of the last statement of a script', async () => {
    assert.equal(await valueOf(db, 'SELECT 1; SELECT 2;'), 2);
    assert.equal((await db.query('SELECT 1; SET max_block_size = 65536')).rowCount, 0);
  });

  it('come as text in any format', async () => {
    const sql = "SELECT 1 AS n, 'a,b' AS s";
    assert.equal(await db.queryText(`${sql}; SELECT 2`), '1\ta,b\n2\n');
    assert.equal(await db.queryText(sql, { format: 'CSVWithNames' }), '"n","s"\n1,"a,b"\n');
    assert.equal(await db.queryText(`${sql} FORMAT JSONEachRow`, { format: 'CSV' }), '{"n":1,"s":"a,b"}\n');
    assert.equal(await db.queryText('CREATE TABLE silent (n UInt8) ENGINE = Memory', { format: 'Pretty' }), '');
    assert.deepEqual(await db.queryBytes("SELECT E'\\xff'"), Uint8Array.of(0xff, 10));
    await failsWith(db.queryText(sql, { format: 'CVS' }), 'UNKNOWN_FORMAT');
  });
});

onBothBuilds('profile', (db, threads) => {
  it('tells the rows, time and threads of each processor', async () => {
    const profile = await db.profile('SELECT count() FROM numbers_mt({n:UInt32}) WHERE number % 2 = 0', {
      params: { n: 2_000_000 },
    });
    const filters = profile.filter(({ processor }) => processor === 'FilterTransform');
    const total = (key) => filters.reduce((sum, filter) => sum + filter[key], 0);
    assert.deepEqual([filters.length, total('inputRows'), total('outputRows')], [threads, 2_000_000, 1_000_000]);
    assert.ok(total('busyMs') > 0);
    assert.ok(filters.flatMap((filter) => filter.threads).every((thread) => thread < threads));
    assert.equal(filters[0].step, 'ReadFromSystemNumbers');
  });
});
