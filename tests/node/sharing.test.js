// Several `open` calls on one persistent database, its lock, and deleting it.

import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { describe, test } from 'node:test';
import { promisify } from 'node:util';

import { deleteDatabase, open } from 'headrace';

import { failsWith, valueOf } from './support.js';

/** Gives a new folder, and a function that opens it until the test ends. */
function newDatabase(context, threads = 1) {
  const [persist, opened] = [mkdtempSync(join(tmpdir(), 'headrace-')), []];
  context.after(async () => {
    for (const db of opened) await db.close();
    rmSync(persist, { recursive: true, force: true });
  });
  async function connect(options) {
    const db = await open({ threads, persist, ...options });
    opened.push(db);
    return db;
  }
  return [connect, persist];
}

const inAnotherProcess = (script, ...args) =>
  promisify(execFile)(process.execPath, ['--input-type=module', '-e', script, ...args]);

for (const threads of [1, 2]) {
  describe(`sharing a database, ${threads === 1 ? 'st' : 'mt'}`, () => {
    test('each db sees the commits of the others, and outlasts them', async (context) => {
      const [connect, persist] = newDatabase(context, threads);
      const [a, b] = await Promise.all([connect(), connect({ persist: relative('.', persist), threads: 5 })]);
      assert.deepEqual([b.threads, b.info.storage], [threads, 'persistent']);
      await a.exec('CREATE TABLE t (n INTEGER); INSERT INTO t VALUES (0)');
      await b.exec('CREATE TEMPORARY TABLE own AS SELECT 7 AS n');
      await Promise.all(Array.from({ length: 40 }, (_, turn) => [a, b][turn % 2].exec('UPDATE t SET n = n + 1')));
      await a.close();
      assert.equal(await valueOf(b, 'SELECT t.n + own.n FROM t, own'), 47);
      const [, again] = await Promise.all([b.close(), connect()]);
      assert.equal(await valueOf(again, 'SELECT n FROM t'), 40);
    });

    test('settings, the current database, temporary tables, files and origins are its own', async (context) => {
      const [connect] = newDatabase(context, threads);
      const server = createServer((_, response) => response.end('5\n')).listen(0, '127.0.0.1');
      context.after(() => server.close());
      await once(server, 'listening');
      const origin = `http://127.0.0.1:${server.address().port}`;
      const a = await connect({ timezone: 'Asia/Tokyo', allowedOrigins: [origin] });
      const b = await connect();
      await a.exec("CREATE DATABASE d; USE d; SET dialect = 'clickhouse'; CREATE TEMPORARY TABLE own (n Int8)");
      await a.registerFile('f.csv', '1\n');
      const state = "SELECT timezone(), currentDatabase(), length('é'), (SELECT count() FROM system.tables)";
      assert.equal(await a.queryText(state), 'Asia/Tokyo\td\t2\t1\n');
      assert.equal(await b.queryText(state), 'UTC\tdefault\t1\t0\n');
      assert.equal(await valueOf(a, "SELECT * FROM file('f.csv')"), 1);
      await failsWith(b.query("SELECT * FROM file('f.csv')"), 'FILE_DOESNT_EXIST');
      const fetching = `SELECT * FROM url('${origin}/f.csv')`;
      assert.equal(await valueOf(a, fetching), 5);
      await failsWith(b.query(fetching), 'ACCESS_DENIED');
    });

    test('a watch fires for the commits of another db', async (context) => {
      const [connect] = newDatabase(context, threads);
      const [a, b] = [await connect(), await connect()];
      await a.exec('CREATE TABLE t (n INTEGER)');
      await new Promise((resolve, onError) => {
        const onResult = (result) => (result.rowCount === 2 ? resolve() : a.insert('t', [{ n: 1 }]));
        b.watch('SELECT * FROM t', onResult, { onError });
      });
      assert.equal(await valueOf(b, 'SELECT count() FROM t'), 2);
    });

    test('closing a db rolls its transaction back, and lets the others write', async (context) => {
      const [connect] = newDatabase(context, threads);
      const [a, b] = [await connect(), await connect()];
      await a.exec('CREATE TABLE t (n INTEGER); BEGIN; INSERT INTO t VALUES (1)');
      assert.equal(await valueOf(b, 'SELECT count() FROM t'), 0);
      await Promise.all([b.exec('INSERT INTO t VALUES (2)'), a.close()]);
      assert.equal(await b.queryText('SELECT n FROM t'), '2\n');
    });

    test('an open that fails leaves the others alone', async (context) => {
      const [connect] = newDatabase(context, threads);
      const bad = { settings: { no_such_setting: 1 } };
      const [, a] = await Promise.all([failsWith(connect(bad), 'UNKNOWN_SETTING'), connect()]);
      await failsWith(connect(bad), 'UNKNOWN_SETTING');
      const source = await open({ threads: 1 });
      await source.insert('t', [{ n: 1 }]);
      const from = await source.save().finally(() => source.close());
      await connect({ from: from.slice() });
      await failsWith(connect({ from }), 'BAD_ARGUMENTS', /has tables/);
      assert.equal(await valueOf(a, 'SELECT n FROM t'), 1);
    });
  });
}

test('another process is refused, and an idle one ends by itself', async (context) => {
  const [connect, persist] = newDatabase(context);
  const script = `
    const { open } = await import('headrace');
    const [a, b] = await Promise.all([1, 2].map(() => open({ threads: 1, persist: process.argv[1] })));
    await a.insert('t', [{ n: 1 }]);
    await b.insert('t', [{ n: 2 }]);`;
  await inAnotherProcess(script, persist);
  assert.equal(await valueOf(await connect(), 'SELECT sum(n) FROM t'), 3);
  await assert.rejects(inAnotherProcess(script, persist), new RegExp(`is open in process ${process.pid}`));
});

test('the lock of a dead process does not hold when another has its id', async (context) => {
  const [connect, persist] = newDatabase(context);
  const heir = spawn(process.execPath, ['-e', 'process.stdin.resume()']);
  context.after(() => heir.kill());
  for (const pid of [heir.pid, process.pid]) {
    writeFileSync(join(persist, `lock-${pid}-1000-left`), '');
    utimesSync(join(persist, `lock-${pid}-1000-left`), 1, 1);
  }
  await (await connect()).close();
  assert.deepEqual(
    readdirSync(persist).filter((name) => name.startsWith('lock')),
    [],
  );
});

test('deleteDatabase removes a closed database, and no other file', async (context) => {
  const [connect, persist] = newDatabase(context);
  const db = await connect();
  await db.insert('t', [{ n: 1 }]);
  await failsWith(deleteDatabase(persist), 'CANNOT_OPEN_FILE', /is open/);
  await db.close();
  writeFileSync(join(persist, 'notes.txt'), 'mine');
  await deleteDatabase(persist);
  assert.deepEqual(readdirSync(persist), ['notes.txt']);
  rmSync(join(persist, 'notes.txt'));
  const anew = await connect();
  assert.equal(await valueOf(anew, 'SELECT count() FROM system.tables'), 0);
  await anew.close();
  await deleteDatabase(persist);
  assert.equal(existsSync(persist), false);
  await deleteDatabase(persist);
  await failsWith(deleteDatabase(''), 'BAD_ARGUMENTS');
});
