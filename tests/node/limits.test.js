// Input that is too deep, too long or too large, and statements that run out of time or memory.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { totalmem } from 'node:os';
import { it } from 'node:test';
import { gzipSync } from 'node:zlib';

import { open } from 'headrace';

import { DEEP, FLAT } from '../hunt/shapes.js';
import { ENDLESS, failsWith, onBothBuilds, valueOf } from './support.js';

onBothBuilds('long input', (db) => {
  for (const [name, [size, make]] of Object.entries(FLAT)) {
    it(`works with ${size} ${name}`, async () => {
      const [sql, answer] = make(size);
      assert.equal(await valueOf(db, sql), answer);
    });
  }
});

onBothBuilds('deep input', (db) => {
  for (const [name, make] of Object.entries(DEEP)) {
    it(`is answered or refused: ${name}`, async () => {
      await db.exec(make(1));
      for (const depth of [8, 60, 240, 5000]) {
        await db.exec(make(depth)).catch((error) => assert.match(error.type, /^TOO_/, `${depth}: ${error.message}`));
      }
    });
  }
});

onBothBuilds('limits on size', (db) => {
  it('refuse a huge statement, but not huge data after one', async () => {
    const text = `${'a'.repeat(1023)}\n`.repeat(65 << 10);
    await failsWith(db.query(`SELECT '${text}'`), 'QUERY_IS_TOO_LARGE');
    await db.exec(`CREATE TABLE huge (s String) ENGINE = Memory; INSERT INTO huge FORMAT TSV\n${text}`);
    assert.equal(await valueOf(db, 'SELECT count() FROM huge'), 65 << 10);
  });

  it('refuse a row that never ends', async () => {
    const file = new Blob(['a,b\n1,"open\n', '2,x\n'.repeat(2_000_000)]);
    const settings = { input_format_max_row_bytes: 1 << 20 };
    await failsWith(db.load('t', file, { format: 'CSVWithNames', settings }), 'TOO_MANY_BYTES', /line 2 .*quote/);
  });

  it('refuse a file that expands too far', async () => {
    const settings = { input_format_max_decompressed_bytes: 1 << 20 };
    await failsWith(db.load('t', gzipSync('1,2\n'.repeat(1 << 20)), { settings }), 'TOO_MANY_BYTES', /expands/);
    assert.equal(await valueOf(db, 'EXISTS TABLE t'), 0);
  });

  it('refuse JSON whose every row has a new key', async () => {
    const file = new Blob(Array.from({ length: 11_000 }, (_, row) => `{"k${row}":1}\n`));
    await failsWith(db.load('t', file), 'TOO_MANY_COLUMNS');
  });
});

onBothBuilds('max_execution_time', (db, threads) => {
  const settings = { max_execution_time: 0.05 };

  it('ends every kind of work', async () => {
    const endless = 'FROM system.numbers';
    for (const sql of [
      ENDLESS,
      `SELECT number % 9 AS k, count() ${endless} GROUP BY k`,
      `SELECT number ${endless} ORDER BY intHash32(number) LIMIT 1`,
      `SELECT DISTINCT number % 2 ${endless}`,
      `SELECT (${ENDLESS})`,
      'SELECT count() FROM numbers(1000000) AS a, numbers(1000000) AS b WHERE a.number + b.number = 7',
      'SELECT max(m) FROM (SELECT median(number) OVER (ORDER BY number ROWS 99999 PRECEDING) AS m FROM numbers(999999))',
      'SELECT max(n) FROM (SELECT 0::UInt64 AS n ORDER BY n WITH FILL TO 1000000000000000)',
      "SELECT editDistance(repeat('ab', 32000), repeat('bc', 32000))",
      'SELECT max(arrayMax(x -> cityHash64(toString(x)), range(number % 2 + 5000))) FROM numbers(100000000)',
    ]) {
      await failsWith(db.query(sql, { settings }), 'TIMEOUT_EXCEEDED');
    }
  });

  it('is set by the statement too, and undoes an insert', async () => {
    await db.exec('CREATE TABLE t (n UInt64) ENGINE = Memory');
    const insert = 'INSERT INTO t SELECT number FROM system.numbers WHERE number % 9999 = 0';
    await failsWith(db.exec(`${insert} SETTINGS max_execution_time = 0.05`), 'TIMEOUT_EXCEEDED');
    assert.equal(await valueOf(db, 'SELECT count() FROM t'), 0);
    await failsWith(db.query('SELECT 1 SETTINGS max_execution_time = -1'), 'INVALID_SETTING_VALUE');
  });

  it('ends a wait for a server that does not answer', async (test) => {
    const server = createServer(() => {});
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const origin = `http://127.0.0.1:${server.address().port}`;
    const allowed = await open({ threads, allowedOrigins: [origin] });
    test.after(() => (server.closeAllConnections(), server.close(), allowed.close()));
    await failsWith(allowed.query(`SELECT * FROM url('${origin}/a.csv')`, { settings }), 'TIMEOUT_EXCEEDED');
  });
});

onBothBuilds('memory', (db, threads) => {
  it('has a limit that suits the device', async () => {
    const { limit } = await db.memory();
    assert.ok(limit > 0 && limit <= Math.min(totalmem() / 2, 2 ** 32), `${limit}`);
  });

  it('takes rows in and gives them out beyond 2 GiB', async (test) => {
    const large = await open({ threads, memoryLimit: 2 ** 32 });
    test.after(() => large.close());
    await large.exec('CREATE TABLE big ENGINE = Memory AS SELECT intHash64(number) AS n FROM numbers(280000000)');
    assert.ok((await large.memory()).used > 2.2e9);
    const rows = Array.from({ length: 200_000 }, (_, id) => ({ id, name: `né ${id}`.padEnd(200) }));
    await large.insert('t', rows);
    await large.load('t', new Blob(['id,name\n200000,last\n']));
    assert.deepEqual((await large.query('SELECT * FROM t ORDER BY id')).rows(), [
      ...rows,
      { id: 200_000, name: 'last' },
    ]);
    assert.equal(await valueOf(large, 'SELECT count() FROM big WHERE n = intHash64(279999999)'), 1);
  });
});

it('the memory of a query that hit the limit is free when its call rejects', async () => {
  const db = await open({ threads: 4, memoryLimit: 100e6 });
  // One state that cannot spill, on every thread.
  const greedy = 'SELECT length(groupArray(number)) FROM numbers_mt(100000000)';
  try {
    for (let round = 0; round < 60; round++) {
      await failsWith(db.query(greedy), 'MEMORY_LIMIT_EXCEEDED');
      const { used } = await db.memory();
      // The threads' stacks count too.
      assert.ok(used < 10e6, `${used} bytes in round ${round}`);
    }
  } finally {
    await db.close();
  }
});
