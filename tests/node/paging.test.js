// Databases that fill their memory limit, or are larger than it.

import assert from 'node:assert/strict';
import { closeSync, createWriteStream, openSync, readFileSync, rmSync, statSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { describe, test } from 'node:test';

import { open } from 'headrace';

import { failsWith, newFolder, valueOf, withOpen } from './support.js';

const MB = 1_000_000;

/** 24 bytes a row, which no encoding shrinks. */
const noise = (rows, first = 0) =>
  `SELECT intHash64(number) AS a, intHash64(a) AS b, intHash64(b) AS c FROM numbers(${first}, ${rows})`;
const create = (table, key = 'a') =>
  `CREATE TABLE ${table} (a UInt64, b UInt64, c UInt64) ENGINE = MergeTree ORDER BY ${key}`;
const digest = (db, source) =>
  valueOf(db, `SELECT toString((count(), groupBitXor(a), groupBitXor(b), groupBitXor(c))) FROM ${source}`);

for (const threads of [1, 2]) {
  describe(`paging, ${threads === 1 ? 'st' : 'mt'}`, () => {
    test('a table larger than the limit is written, changed, merged, saved and read', async (context) => {
      const options = { threads, persist: newFolder(context), memoryLimit: 32 * MB };
      const [rows, saved] = [noise(3_000_000), join(newFolder(context), 'saved')];
      const changed = `(SELECT a, b, bitNot(c) AS c FROM (${rows}) WHERE b % 3 > 0)`;
      await withOpen(options, (db) => db.exec(`${create('t')}; INSERT INTO t ${rows}`));
      await withOpen(options, async (db) => {
        assert.ok((await db.memory()).used < 4 * MB);
        assert.equal(await digest(db, 't'), await digest(db, `(${rows})`));
        await db.exec('DELETE FROM t WHERE b % 3 = 0; UPDATE t SET c = bitNot(c) WHERE true; OPTIMIZE TABLE t');
        await pipeline(db.streamSave(), createWriteStream(saved));
      });
      for (const source of [options, { ...options, persist: newFolder(context), from: readFileSync(saved) }]) {
        await withOpen(source, async (db) => assert.equal(await digest(db, 't'), await digest(db, changed)));
      }
    });

    test('a load larger than the limit is all or nothing', async (context) => {
      const [persist, file] = [newFolder(context), join(newFolder(context), 'rows.csv')];
      await withOpen({ threads, persist, memoryLimit: 48 * MB }, async (db) => {
        await pipeline(db.streamBytes(noise(2_500_000), { format: 'CSVWithNames' }), createWriteStream(file));
        await db.exec(create('t'));
        await db.load('t', file);
        const [before, size] = [await digest(db, 't'), statSync(join(persist, 'data')).size];
        assert.equal(before, await digest(db, `(${noise(2_500_000)})`));
        await pipeline(['1,two,3\n'], createWriteStream(file, { flags: 'a' }));
        await assert.rejects(db.load('t', file), /two/);
        assert.equal(await digest(db, 't'), before);
        assert.equal(statSync(join(persist, 'data')).size, size);
      });
    });

    test('copies by ATTACH PARTITION still share their parts when they are opened again', async (context) => {
      const options = { threads, memoryLimit: 100 * MB };
      const persist = newFolder(context);
      const from = await withOpen({ ...options, persist }, async (db) => {
        await db.exec(`${create('t0', 'bitNot(a)')}; INSERT INTO t0 ${noise(750_000)}`);
        for (const copy of [1, 2, 3, 4]) {
          await db.exec(`${create(`t${copy}`, 'bitNot(a)')}; ALTER TABLE t${copy} ATTACH PARTITION tuple() FROM t0`);
        }
        return db.save();
      });
      for (const source of [{ persist }, { from }]) {
        await withOpen({ ...options, ...source }, async (db) => {
          for (const copy of [1, 2, 3, 4]) assert.equal(await digest(db, `t${copy}`), await digest(db, 't0'));
          assert.ok((await db.memory()).used < 30 * MB);
        });
      }
    });

    test('a merge that does not fit the memory refuses no INSERT', async () => {
      await withOpen({ threads, memoryLimit: 100 * MB }, async (db) => {
        await db.exec(create('t'));
        let rows = 0;
        for (; (await db.memory()).used < 80 * MB; rows += 100_000)
          await db.exec(`INSERT INTO t ${noise(100_000, rows)}`);
        for (const end = rows + 20; rows < end; rows++) await db.exec(`INSERT INTO t ${noise(1, rows)}`);
        assert.equal(await digest(db, 't'), await digest(db, `(${noise(rows)})`));
      });
    });

    test('a damaged block fails the query that reads it, and nothing else', async (context) => {
      const persist = newFolder(context);
      await withOpen({ threads, persist }, async (db) => {
        for (const table of ['t', 'u']) await db.exec(`${create(table)}; INSERT INTO ${table} ${noise(200_000)}`);
      });
      const data = openSync(join(persist, 'data'), 'r+');
      writeSync(data, 'damage', MB);
      closeSync(data);
      await withOpen({ threads, persist }, async (db) => {
        await failsWith(digest(db, 't'), 'CORRUPTED_DATA', /checksum/);
        assert.equal(await digest(db, 'u'), await digest(db, `(${noise(200_000)})`));
        // Threads write a part's columns in any order, so the damage may be in any one of them.
        const reads = ['a', 'b', 'c'].map((column) => valueOf(db, `SELECT uniqExact(${column}) FROM t`));
        const outcomes = (await Promise.allSettled(reads)).map(({ value, reason }) => value ?? reason.type);
        assert.deepEqual(outcomes.sort(), [200_000, 200_000, 'CORRUPTED_DATA']);
      });
      for (const log of ['log-a', 'log-b']) rmSync(join(persist, log));
      await failsWith(open({ threads, persist }), 'CORRUPTED_DATA', /log is missing/);
    });
  });
}

test('a database of small tables that filled its limit opens under it, and can drop them', async (context) => {
  const options = { threads: 1, persist: newFolder(context), memoryLimit: 8 * MB };
  const columns = Array.from({ length: 40 }, (_, index) => `intHash64(number) AS c${index}`).join(', ');
  let tables = 0;
  await withOpen(options, async (db) => {
    const fill = async () => {
      for (; ; tables++)
        await db.exec(`CREATE TABLE t${tables} ENGINE = Memory AS SELECT ${columns} FROM numbers(200)`);
    };
    await failsWith(fill(), 'MEMORY_LIMIT_EXCEEDED');
  });
  await withOpen(options, async (db) => {
    for (let table = 1; table < tables; table++) await db.exec(`DROP TABLE t${table}`);
    assert.deepEqual(await db.sql`SELECT name FROM system.tables`, [{ name: 't0' }]);
    assert.equal(await valueOf(db, 'SELECT uniqExact(c39) FROM t0'), 200);
  });
});
