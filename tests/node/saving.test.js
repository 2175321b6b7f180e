// Saved files, and a database that persists in a folder.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { test } from 'node:test';

import { open } from 'headrace';

import { failsWith, newFolder, onBothBuilds, valueOf, withOpen } from './support.js';

const fixture = (name) => new URL(`../saved/${name}`, import.meta.url);

onBothBuilds('saving', (db, threads) => {
  test('a saved database opens from bytes, a buffer or a Blob', async () => {
    await db.exec('CREATE TABLE t ENGINE = Memory AS SELECT intHash64(number) AS n FROM numbers(300000)');
    const unfinished = db.exec('INSERT INTO t VALUES (1)');
    const [bytes, digest] = [await db.save(), await valueOf(db, 'SELECT groupBitXor(n) FROM t')];
    await unfinished;
    for (const from of [bytes, bytes.buffer, new Blob([bytes]), Buffer.from(bytes)]) {
      assert.equal(await withOpen({ threads, from }, (copy) => valueOf(copy, 'SELECT groupBitXor(n) FROM t')), digest);
    }
    await failsWith(open({ threads, from: bytes.subarray(0, -1) }), 'CORRUPTED_DATA', /cut short/);
    await failsWith(open({ threads, from: new Blob(['a,b']) }), 'CORRUPTED_DATA', /not a database/);
    await failsWith(open({ threads, from: 'saved.headrace' }), 'BAD_ARGUMENTS', /from must be/);
  });

  test('the files of every format version open', async (context) => {
    const sources = ['version-1', 'version-2'].flatMap((version) => {
      const persist = newFolder(context);
      cpSync(fixture(version), persist, { recursive: true });
      return [{ from: readFileSync(fixture(`${version}/saved.headrace`)) }, { persist }];
    });
    for (const options of sources) {
      const text = await withOpen({ threads, ...options }, (old) =>
        old.queryText(readFileSync(fixture('probe.sql'), 'utf8'), { settings: { dialect: 'clickhouse' } }),
      );
      assert.equal(text, readFileSync(fixture('probe.tsv'), 'utf8'));
    }
  });

  test('the states of aggregate functions in format version 1 give their results', async () => {
    const from = readFileSync(fixture('version-1/states.headrace'));
    await withOpen({ threads, from }, async (old) => {
      const tables = await old.sql`SELECT name FROM system.tables`;
      assert.ok(tables.length > 100);
      for (const params of tables) {
        const sql = 'SELECT toString(finalizeAggregation(state)), result FROM {name:Identifier}';
        const [[now, then]] = (await old.query(sql, { params })).arrays();
        // Of one row these were NaN, and are now infinite as in ClickHouse.
        assert.equal(now, /(Samp|corr)Stable$/.test(params.name) ? 'inf' : then, params.name);
      }
    });
  });

  test('a folder keeps what was written', async (context) => {
    const persist = join(newFolder(context), 'nested', 'db');
    await withOpen({ threads, persist }, async (first) => {
      await Promise.all([first.insert('a', [{ n: 1 }]), first.insert('b', [{ n: 2 }]), first.insert('a', [{ n: 3 }])]);
    });
    await failsWith(open({ threads, persist, from: await db.save() }), 'BAD_ARGUMENTS', /has tables/);
    const sums = 'SELECT [(SELECT sum(n) FROM a), (SELECT sum(n) FROM b)]';
    assert.deepEqual(await withOpen({ threads, persist }, (second) => valueOf(second, sums)), [4, 2]);
  });

  test('a saved file fills an empty folder', async (context) => {
    const persist = newFolder(context);
    await (await open({ threads, persist, from: readFileSync(fixture('version-1/saved.headrace')) })).close();
    assert.equal(await withOpen({ threads, persist }, (kept) => valueOf(kept, 'SELECT count() FROM long')), 20_000);
  });
});

test('a process that is killed leaves every acknowledged insert, and no lock', async (context) => {
  const persist = newFolder(context);
  const script = `
    const db = await (await import('headrace')).open({ threads: 1, persist: process.argv[1] });
    await db.exec('CREATE TABLE t (n UInt64) ENGINE = MergeTree ORDER BY n');
    for (let count = 1; ; count++) {
      await db.exec('INSERT INTO t SELECT rand64() FROM numbers(5000)');
      console.log(String(count));
    }`;
  const child = spawn(process.execPath, ['--input-type=module', '-e', script, persist], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exit = once(child, 'exit');
  let acknowledged = 0;
  for await (const line of createInterface(child.stdout)) {
    acknowledged = Number(line);
    if (acknowledged === 12) child.kill('SIGKILL');
  }
  await exit;
  const inserts = (await withOpen({ threads: 1, persist }, (db) => valueOf(db, 'SELECT count() FROM t'))) / 5000;
  assert.ok(
    acknowledged >= 12 && Number.isInteger(inserts) && inserts >= acknowledged,
    `${inserts} of ${acknowledged}`,
  );
});
