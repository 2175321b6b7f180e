// Opening and closing.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { it } from 'node:test';

import { open } from 'headrace';

import { ENDLESS, failsWith, valueOf } from './support.js';

it('picks the build by the number of threads', async () => {
  for (const [threads, build] of [
    [1, 'st'],
    [3, 'mt'],
  ]) {
    const db = await open({ threads });
    assert.deepEqual([db.threads, db.info], [threads, { build, threads, dialect: 'standard', reason: undefined }]);
    assert.equal(await valueOf(db, 'SELECT sum(number) FROM numbers_mt(10000000)'), 49_999_995_000_000);
    await db[Symbol.asyncDispose]();
  }
});

it('sets the time zone, also for the tables that insert makes', async () => {
  const db = await open({ timezone: 'Asia/Tokyo' });
  await db.insert('t', [{ at: new Date(0) }]);
  assert.equal(await db.queryText('SELECT toDateTime(0), at FROM t'), '1970-01-01 09:00:00\t1970-01-01 09:00:00.000\n');
  await db.close();
});

it('keeps USE for the database that ran it', async () => {
  const [first, second] = await Promise.all([open(), open()]);
  await first.exec('CREATE DATABASE d; USE d');
  await first.insert('t', [{ n: 1 }]);
  assert.equal(await valueOf(first, 'SELECT n FROM d.t'), 1);
  await failsWith(second.query('SELECT n FROM d.t'), 'UNKNOWN_DATABASE');
  await Promise.all([first.close(), second.close()]);
});

it('refuses options that are wrong or not implemented', async () => {
  for (const options of [{ threads: 0 }, { memoryLimit: '1GB' }, { thread: 1 }]) {
    await failsWith(open(options), 'BAD_ARGUMENTS');
  }
  await failsWith(open({ timezone: 'Mars/Olympus' }), 'INVALID_SETTING_VALUE', /IANA/);
  await failsWith(open({ persist: true }), 'BAD_ARGUMENTS', /persist/);
  await failsWith(open({ assetsUrl: new URL('no-such-folder', import.meta.url) }), 'SYSTEM_ERROR', /no-such-folder/);
});

it('rejects the calls that are under way at close, and later ones', async () => {
  const db = await open({ threads: 2 });
  await Promise.all([failsWith(db.query(ENDLESS), 'ABORTED'), db.close(), db.close()]);
  await failsWith(db.query('SELECT 1'), 'ABORTED', /closed/);
});

it('lets a program end without closing', () => {
  const program = `
    import { open } from 'headrace';
    const db = await open({ threads: 2 });
    db.stream('SELECT number FROM system.numbers');
    process.stdout.write(await db.queryText('SELECT count() FROM numbers_mt(50000000)'));`;
  const options = { encoding: 'utf8', timeout: 60_000, cwd: import.meta.dirname };
  assert.equal(execFileSync(process.execPath, ['--input-type=module', '-e', program], options), '50000000\n');
});
