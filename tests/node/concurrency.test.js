// Streams, cancellation, progress, and calls that overlap.

import assert from 'node:assert/strict';
import { it } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

import { ENDLESS, failsWith, onBothBuilds, valueOf } from './support.js';

async function rowsIn(stream) {
  let rows = 0;
  for await (const block of stream) rows += block.rowCount;
  return rows;
}

onBothBuilds('stream', (db) => {
  it('gives every row in order', async () => {
    let next = 0;
    for await (const block of db.stream('SELECT number FROM numbers(200000)')) {
      assert.ok(block.rowCount < 200_000 && block.columns().number.every((number) => number === next++));
    }
    assert.equal(next, 200_000);
  });

  it('holds the query back while nobody reads, and cancels it when the loop is left', async () => {
    let rowsRead = 0;
    const onProgress = (progress) => (rowsRead = progress.rowsRead);
    for await (const block of db.stream('SELECT number FROM system.numbers', { onProgress })) {
      await sleep(300);
      assert.ok(rowsRead >= block.rowCount && rowsRead <= 12 * block.rowCount, `${rowsRead}`);
      break;
    }
    assert.equal(await valueOf(db, 'SELECT 1'), 1);
  });

  it('rejects if the query fails part of the way', async () => {
    const sql = 'SELECT intDiv(1, number - 150000) FROM numbers(200000)';
    await failsWith(rowsIn(db.stream(sql)), 'ILLEGAL_DIVISION');
  });

  it('reads the snapshot of the moment when it was made', async () => {
    await db.exec('CREATE TABLE t ENGINE = MergeTree ORDER BY number AS SELECT number FROM numbers(300000)');
    const stream = db.stream('SELECT * FROM t');
    await db.exec('INSERT INTO t SELECT number FROM numbers(5); DROP TABLE t');
    assert.equal(await rowsIn(stream), 300_000);
  });
});

onBothBuilds('cancellation', (db) => {
  it('rejects with the reason of the signal', async () => {
    const [controller, reason] = [new AbortController(), new Error('Enough')];
    const options = { signal: controller.signal, onProgress: () => controller.abort(reason) };
    await assert.rejects(db.query(ENDLESS, options), (error) => error === reason);
    await assert.rejects(db.query('SELECT 1', options), (error) => error === reason);
    await assert.rejects(rowsIn(db.stream('SELECT 1', options)), (error) => error === reason);
  });

  it('stops the work', async () => {
    await assert.rejects(db.query(ENDLESS, { signal: AbortSignal.timeout(100) }), { name: 'TimeoutError' });
    await db.query('SELECT 1');
    // The compiler's threads may still be optimizing the module.
    let busyMs = Infinity;
    for (let tries = 0; tries < 50 && busyMs > 20; tries++) {
      const before = process.cpuUsage();
      await sleep(200);
      busyMs = process.cpuUsage(before).user / 1000;
    }
    assert.ok(busyMs <= 20, `${busyMs}`);
  });

  it('undoes an insert, and lets the next one through', async () => {
    await db.exec('CREATE TABLE t (n UInt64) ENGINE = Memory');
    const signal = AbortSignal.timeout(100);
    const endless = db.exec('INSERT INTO t SELECT number FROM system.numbers WHERE number % 100000 = 1', { signal });
    const next = db.insert('t', [{ n: 0 }]);
    await assert.rejects(endless, { name: 'TimeoutError' });
    await next;
    assert.deepEqual((await db.query('SELECT n FROM t')).arrays(), [[0]]);
  });

  it('follows from an error in onProgress', async () => {
    await assert.rejects(db.query(ENDLESS, { onProgress: () => assert.fail('Thrown') }), /Thrown/);
  });
});

onBothBuilds('progress', (db) => {
  it('rises to the total', async () => {
    const reports = [];
    await db.query('SELECT max(number % 1000) FROM numbers_mt(300000000)', { onProgress: (p) => reports.push(p) });
    assert.ok(reports.length > 1 && reports.every((p, at) => at === 0 || p.rowsRead >= reports[at - 1].rowsRead));
    assert.deepEqual(reports.at(-1), { rowsRead: 3e8, bytesRead: 24e8, totalRows: 3e8 });
  });
});
