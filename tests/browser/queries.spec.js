// Queries in a page. Browsers refuse views of shared memory where Node takes them, so every kind of data crosses here.

import { expect, test } from './support.js';

test('runs the build that suits the page', async ({ withDatabase, isolated }) => {
  expect(await withDatabase((db) => [db.info.build, db.threads])).toEqual(isolated ? ['mt', 2] : ['st', 1]);
});

test('aggregates and sorts a million rows', async ({ withDatabase }) => {
  const rows = await withDatabase(async (db) => {
    await db.exec(`
      CREATE TABLE t (id UInt32, name String) ENGINE = MergeTree ORDER BY id;
      INSERT INTO t SELECT number, concat('né ', toString(number % 1000)) FROM numbers_mt(1000000)`);
    return db.sql`SELECT name, count() AS n, max(id) AS last FROM t GROUP BY name ORDER BY last DESC LIMIT ${2}`;
  });
  expect(rows).toEqual([
    { name: 'né 999', n: 1000, last: 999_999 },
    { name: 'né 998', n: 1000, last: 999_998 },
  ]);
});

test('takes rows in and gives them back', async ({ withDatabase }) => {
  const rows = [{ id: 2n ** 60n, name: `😀${'é'.repeat(100)}`, at: new Date(5), tags: ['a', null] }];
  const outcome = await withDatabase(async (db, name) => {
    await db.insert('t', [{ id: 2n ** 60n, name, at: new Date(5), tags: ['a', null] }]);
    return [(await db.query('SELECT * FROM t')).rows(), await db.queryText('SELECT name FROM t')];
  }, rows[0].name);
  expect(outcome).toEqual([rows, `${rows[0].name}\n`]);
});

test('streams a File', async ({ withDatabase }) => {
  const sum = await withDatabase(async (db) => {
    const lines = Array.from({ length: 1_000_000 }, (_, row) => `${row},row ${row}\n`);
    await db.registerFile('a.csv', new File(['id,name\n', lines.join('')], 'a.csv'));
    let sum = 0;
    for await (const block of db.stream("SELECT id FROM file('a.csv')")) for (const { id } of block) sum += id;
    return sum;
  });
  expect(sum).toBe(499_999_500_000);
});

test('goes on after errors, deep nesting and the memory limit', async ({ page, site }) => {
  await page.goto(await site());
  const outcomes = await page.evaluate(async () => {
    const db = await (await import('/pkg/index.js')).open({ threads: 2, memoryLimit: 64 << 20 });
    const outcome = (sql) => db.queryText(sql).catch((error) => error.type);
    const deep = [];
    for (const [before, after] of [
      ['abs(', ')'],
      ['(SELECT ', ')'],
      ['0 + ', ''],
      ['* FROM (SELECT ', ')'],
    ]) {
      for (const depth of [30, 60, 95, 190, 250, 490, 990, 20_000]) {
        deep.push(await outcome(`SELECT ${before.repeat(depth)}1${after.repeat(depth)}`));
      }
    }
    return [
      deep.filter((text) => !/^(1\n|TOO_)/.test(text)),
      await outcome('SELECT nothing'),
      await outcome('SELECT uniqExact(number), count() FROM numbers_mt(1000000000)'),
      await outcome('SELECT 1'),
    ];
  });
  expect(outcomes).toEqual([[], 'UNKNOWN_IDENTIFIER', 'MEMORY_LIMIT_EXCEEDED', '1\n']);
});
