// Live queries, and the account of memory.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { open } from 'headrace';

import { onBothBuilds } from './support.js';

/** Gathers a watch's first cells and errors, and waits for one of them. */
function watching(db, sql, options) {
  const seen = [];
  let wake;
  const note = (value) => (seen.push(value), wake?.());
  const stop = db.watch(sql, (result) => note(result.arrays()[0][0]), {
    onError: (error) => note(error.type),
    ...options,
  });
  async function until(value) {
    while (seen.at(-1) !== value) await new Promise((resolve) => (wake = resolve));
  }
  return { seen, stop, until };
}

onBothBuilds('watch', (db) => {
  test('follows a materialized view, and no other table', async () => {
    await db.exec(`
      CREATE TABLE events (n UInt32) ENGINE = Null; CREATE TABLE other (n UInt32) ENGINE = Memory;
      CREATE MATERIALIZED VIEW totals ENGINE = Memory AS SELECT sum(n) AS total FROM events`);
    const { seen, stop, until } = watching(db, 'SELECT sum(total) * {times:UInt8} FROM totals', {
      params: { times: 2 },
    });
    await until(null);
    await db.insert('other', [{ n: 1 }]);
    await db.insert('events', [{ n: 5 }]);
    await until(10);
    stop();
    const later = watching(db, 'SELECT sum(total) FROM totals');
    await db.insert('events', [{ n: 1 }]);
    await later.until(6);
    later.stop();
    assert.deepEqual(seen, [null, 10]);
  });

  test('takes a burst as one change or a few', async () => {
    await db.exec('CREATE TABLE burst (n UInt32) ENGINE = Memory');
    const controller = new AbortController();
    const { seen, until } = watching(db, 'SELECT count() FROM burst', { signal: controller.signal });
    await until(0);
    await Promise.all(Array.from({ length: 300 }, (_, n) => db.insert('burst', [{ n }])));
    await until(300);
    controller.abort();
    assert.ok(seen.length < 10, String(seen));
  });

  test('drops a run that a change has overtaken', async () => {
    await db.exec('CREATE TABLE bound ENGINE = Memory AS SELECT 1000000000000000 AS rows');
    const { seen, stop, until } = watching(
      db,
      'SELECT max(number) FROM numbers(assumeNotNull((SELECT rows FROM bound)))',
    );
    await db.exec('UPDATE bound SET rows = 4 WHERE 1');
    await until(3);
    stop();
    assert.deepEqual(seen, [3]);
  });

  test('goes on after an error, and never writes', async () => {
    const { stop, until } = watching(db, 'SELECT max(n) FROM later');
    await until('UNKNOWN_TABLE');
    await db.insert('later', [{ n: 7 }]);
    await until(7);
    stop();
    const writing = watching(db, 'INSERT INTO later VALUES (1)');
    await writing.until('READONLY');
    writing.stop();
    assert.equal(await db.queryText('SELECT count() FROM later'), '1\n');
  });
});

test('close ends a watch without an error', async () => {
  const db = await open({ threads: 1 });
  const { seen, until } = watching(db, 'SELECT 1');
  await until(1);
  await db.close();
  assert.deepEqual(seen, [1]);
});

test('memory() tells the use of each table, and the limit', async () => {
  const db = await open({ threads: 1, memoryLimit: 200e6 });
  assert.deepEqual((await db.memory()).tables, []);
  await db.exec(`
    CREATE TABLE small ENGINE = Memory AS SELECT 1 AS n; CREATE VIEW shown AS SELECT 1;
    CREATE TABLE large ENGINE = Memory AS SELECT intHash64(number) AS n FROM numbers(1000000)`);
  const { used, limit, tables } = await db.memory();
  const inKilobytes = tables.map(({ bytes, ...table }) => ({ ...table, kilobytes: Math.ceil(bytes / 1000) }));
  assert.deepEqual(inKilobytes, [
    { database: 'default', name: 'large', rows: 1e6, kilobytes: 8001 },
    { database: 'default', name: 'small', rows: 1, kilobytes: 1 },
  ]);
  assert.ok(limit === 200e6 && used > 8e6 && used < 16e6, `${used} of ${limit}`);
  await db.exec('DROP TABLE large');
  assert.ok((await db.memory()).used < used - 7e6);
  await db.close();
});
