// What a failed call tells, and what it leaves behind.

import assert from 'node:assert/strict';
import { it } from 'node:test';

import { open } from 'headrace';

import { failsWith, onBothBuilds, valueOf } from './support.js';

onBothBuilds('errors', (db, threads) => {
  it('have a code, a position, a caret and a suggestion', async () => {
    const sql = "SELECT '😀é',\n  numbr FROM numbers(1)";
    const error = await db.query(sql).catch((error) => error);
    assert.deepEqual([error.name, error.code, error.type], ['HeadraceError', 47, 'UNKNOWN_IDENTIFIER']);
    assert.deepEqual(error.position, { offset: sql.indexOf('numbr'), length: 5, line: 2, column: 3 });
    assert.match(error.message, /Did you mean number\?[^]*\n {4}numbr FROM numbers\(1\)\n {4}\^{5}$/);
  });

  it('stop a script, and keep the statements before them', async () => {
    const script = 'CREATE TABLE kept (n UInt8) ENGINE = Memory; INSERT INTO kept VALUES (1); SELEC; DROP TABLE kept';
    await failsWith(db.exec(script), 'SYNTAX_ERROR');
    assert.equal(await valueOf(db, 'SELECT count() FROM kept'), 1);
  });

  it('name a missing parameter, an unknown setting and a bad argument', async () => {
    await failsWith(db.query('SELECT {n:UInt8}'), 'UNKNOWN_QUERY_PARAMETER');
    await failsWith(db.query('SELECT 1', { settings: { no_such_setting: 1 } }), 'UNKNOWN_SETTING');
    await failsWith(db.query(5), 'BAD_ARGUMENTS');
    await failsWith(db.queryText('SELECT 1', { format: 5 }), 'BAD_ARGUMENTS');
  });

  it('come of deep nesting, which does not overflow the stack', async () => {
    for (const [before, after] of [
      ['(', ')'],
      ['abs(', ')'],
      ['(SELECT ', ')'],
      ['1 + ', ''],
      ['* FROM (SELECT ', ')'],
    ]) {
      for (const depth of [30, 100, 300, 900, 20_000]) {
        const outcome = await valueOf(db, `SELECT ${before.repeat(depth)}1${after.repeat(depth)}`).catch((e) => e);
        if (typeof outcome !== 'number') assert.match(outcome.type, /^TOO_/, `${before} ${depth}: ${outcome.message}`);
      }
    }
    assert.equal(await valueOf(db, 'SELECT 1'), 1);
  });

  it('end a query at the memory limit, and leave the tables', async () => {
    const small = await open({ threads, memoryLimit: 64 << 20 });
    await small.insert('t', [{ n: 7 }]);
    // One group's state cannot spill.
    const greedy = [
      'SELECT uniqExact(number), count() FROM numbers_mt(1000000000)',
      'SELECT number FROM system.numbers',
    ];
    for (const sql of [...greedy, ...greedy]) await failsWith(small.query(sql), 'MEMORY_LIMIT_EXCEEDED');
    assert.equal(await valueOf(small, 'SELECT n FROM t'), 7);
    const { stats } = await small.query('SELECT uniqExact(number) FROM numbers(300000)');
    assert.ok(stats.peakMemory > 2e6 && stats.peakMemory < 64 << 20, `${stats.peakMemory}`);
    await small.close();
  });

  it('end a query that fills all memory, with no limit set', async () => {
    const unlimited = await open({ threads });
    await unlimited.insert('t', [{ s: 'still here' }]);
    await failsWith(unlimited.query('SELECT number FROM system.numbers'), 'MEMORY_LIMIT_EXCEEDED');
    assert.equal(await valueOf(unlimited, 'SELECT s FROM t'), 'still here');
    await unlimited.close();
  });
});
