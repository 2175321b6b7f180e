// A long query holds up nothing, with or without shared memory.

import { expect, test } from './support.js';

const ENDLESS = 'SELECT max(number) FROM system.numbers';

test('an endless statement and twenty behind it are cancelled', async ({ withDatabase }) => {
  const outcome = await withDatabase(async (db, endless) => {
    await db.exec('CREATE TABLE t (n UInt64) ENGINE = Memory');
    const controller = new AbortController();
    const [{ signal }, sql] = [controller, `INSERT INTO t ${endless}`];
    const calls = [db.exec(sql, { signal, onProgress: () => controller.abort() })];
    for (let count = 0; count < 20; count++) calls.push(db.exec(sql, { signal }));
    const reasons = (await Promise.allSettled(calls)).map((call) => call.reason?.name);
    // This would wait for any of them that still ran.
    return { reasons, rows: await db.sql`SELECT count() AS n FROM t` };
  }, ENDLESS);
  expect(outcome).toEqual({ reasons: Array(21).fill('AbortError'), rows: [{ n: 0 }] });
});

test('a short query answers while a long one runs', async ({ withDatabase }) => {
  const outcome = await withDatabase(async (db, sql) => {
    const controller = new AbortController();
    let onProgress;
    const nextProgress = () => new Promise((resolve) => (onProgress = resolve));
    const long = db.query(sql, { signal: controller.signal, onProgress: (progress) => onProgress(progress.rowsRead) });
    const before = await nextProgress();
    const short = await db.query('SELECT sum(number) AS sum FROM numbers(1000)');
    const after = await nextProgress();
    controller.abort();
    await long.catch(() => {});
    return { rows: short.rows(), wentOn: after > before };
  }, ENDLESS);
  expect(outcome).toMatchObject({ rows: [{ sum: 499_500 }], wentOn: true });
});
