// `db.transaction`, and the rows that a statement affects.

import assert from 'node:assert/strict';
import { it } from 'node:test';
import { failsWith, newFolder, valueOf, withOpen } from './support.js';

const inTable = (use, options = {}) =>
  withOpen({ threads: 1, ...options }, async (db) => {
    await db.exec('CREATE TABLE t (id INTEGER PRIMARY KEY, n INTEGER)');
    await use(db, async () => [...(await db.query('SELECT id FROM t ORDER BY id')).columns().id]);
  });

it('keeps all of a transaction, and gives its value', () =>
  inTable(async (db, ids) => {
    const count = await db.transaction(async (tx) => {
      await tx.insert('t', [{ id: 1 }, { id: 2 }]);
      await tx.load('t', new Blob(['id,n\n3,4\n']));
      await tx.sql`DELETE FROM t WHERE id = ${1}`;
      return valueOf(tx, 'SELECT count(*) FROM t');
    });
    assert.deepEqual([count, await ids()], [2, [2, 3]]);
  }));

it("rolls back on a throw, and takes none of the db's other calls with it", (context) =>
  inTable(
    async (db, ids) => {
      let [outside, kept] = [];
      const failing = db.transaction(async (tx) => {
        kept = tx;
        await tx.insert('t', [{ id: 1 }]);
        assert.deepEqual(await ids(), []);
        outside = [db.insert('t', [{ id: 2 }]), ids(), db.transaction((next) => next.insert('t', [{ id: 3 }]))];
        assert.equal(await valueOf(tx, 'SELECT sum(id) FROM t'), 1);
        throw new Error('Changed my mind');
      });
      await assert.rejects(failing, /Changed my mind/);
      assert.deepEqual([(await Promise.all(outside))[1], await ids()], [[2], [2, 3]]);
      await failsWith(kept.exec('SELECT 1'), 'INVALID_TRANSACTION', /ended/);
    },
    { persist: newFolder(context) },
  ));

it('fails if a write failed, even one that was caught or not waited for', () =>
  inTable(async (db, ids) => {
    const twice = (tx) => tx.exec('INSERT INTO t VALUES (1, 1); INSERT INTO t VALUES (1, 2)').catch(() => {});
    await failsWith(db.transaction(twice), 'INVALID_TRANSACTION');
    await failsWith(
      db.transaction((tx) => void twice(tx)),
      'INVALID_TRANSACTION',
    );
    await failsWith(
      db.transaction((tx) => tx.transaction(() => {})),
      'NOT_IMPLEMENTED',
    );
    assert.deepEqual(await ids(), []);
  }));

it('runs transactions in turn, and drops a waiting call that is aborted', () =>
  inTable(async (db) => {
    await db.exec('INSERT INTO t VALUES (1, 0)');
    const increment = async (tx) => tx.sql`UPDATE t SET n = ${1 + (await valueOf(tx, 'SELECT n FROM t'))}`;
    const [all, controller] = [Array.from({ length: 30 }, () => db.transaction(increment)), new AbortController()];
    const aborted = db.exec('DROP TABLE t', { signal: controller.signal });
    controller.abort();
    await Promise.all([assert.rejects(aborted, { name: 'AbortError' }), ...all]);
    assert.equal(await valueOf(db, 'SELECT n FROM t'), 30);
  }));

it('counts the rows that a statement affects', () =>
  inTable(async (db) => {
    await db.exec('CREATE MATERIALIZED VIEW copies ENGINE = Memory AS SELECT id FROM t');
    for (const [statement, count] of [
      ['INSERT INTO t VALUES (1, 1), (2, 2)', 2],
      ['INSERT INTO t SELECT number + 3, 0 FROM numbers(20000)', 20_000],
      ['UPDATE t SET n = n WHERE id <= 5', 5],
      ['UPDATE t SET n = 1 WHERE id < 0', 0],
      ['DELETE FROM t WHERE id > 3', 19_999],
      ['INSERT INTO t VALUES (3, 9), (4, 9) ON CONFLICT DO NOTHING', 1],
      ['INSERT INTO t VALUES (4, 8), (5, 8) ON CONFLICT (id) DO UPDATE SET n = excluded.n', 2],
      [
        'MERGE INTO t USING (VALUES (5), (6)) AS s(id) ON t.id = s.id WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (s.id, 0)',
        2,
      ],
      ['DELETE FROM t WHERE id = 1 RETURNING *', 1],
      ['DELETE FROM t; SELECT 1', 0],
    ]) {
      assert.equal((await db.query(statement)).affectedRows, count, statement);
    }
    const queued = ['(1, 1)', '(2, 2), (3, 3)', '(4, 4), (5, 5), (6, 6)'];
    await db.exec('DROP VIEW copies');
    const results = await Promise.all(queued.map((rows) => db.query(`INSERT INTO t VALUES ${rows}`)));
    assert.deepEqual(
      results.map(({ affectedRows }) => affectedRows),
      [1, 2, 3],
    );
  }));
