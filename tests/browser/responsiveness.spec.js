// A long query holds up nothing, with or without shared memory.

import { expect, test } from './support.js';

const ENDLESS = 'SELECT max(number) FROM system.numbers';

test('an endless query and twenty behind it are cancelled', async ({ withDatabase }) => {
  const outcome = await withDatabase(async (db, sql) => {
    const controller = new AbortController();
    const { signal } = controller;
    const calls = [db.query(sql, { signal, onProgress: () => controller.abort() })];
    for (let count = 0; count < 20; count++) calls.push(db.query(sql, { signal }));
    const reasons = (await Promise.allSettled(calls)).map((call) => call.reason?.name);
    // Each query that still ran would take a slice of 10 ms between any two of these.
    let bestMs = Infinity;
    for (let count = 0; count < 20; count++) bestMs = Math.min(bestMs, (await db.query('SELECT 1')).stats.elapsedMs);
    return { reasons, bestMs };
  }, ENDLESS);
  expect(outcome.reasons).toEqual(Array(21).fill('AbortError'));
  expect(outcome.bestMs).toBeLessThan(5);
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
    return { rows: short.rows(), ms: short.stats.elapsedMs, wentOn: after > before };
  }, ENDLESS);
  expect(outcome).toMatchObject({ rows: [{ sum: 499_500 }], wentOn: true });
  expect(outcome.ms).toBeLessThan(1000);
});
