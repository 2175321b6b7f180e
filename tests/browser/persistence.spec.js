// A database in the origin's private file system.

import { expect, test } from './support.js';

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS events (batch UInt32, noise UInt64) ENGINE = MergeTree ORDER BY noise;
  CREATE MATERIALIZED VIEW IF NOT EXISTS totals ENGINE = SummingMergeTree ORDER BY batch
    AS SELECT batch, count() AS rows FROM events GROUP BY batch`;

async function openIn(page, url) {
  await page.goto(url);
  const db = await page.evaluateHandle(async () =>
    (await import('/pkg/index.js')).open({ threads: 2, persist: 'a/b' }),
  );
  await db.evaluate((db, schema) => db.exec(schema), SCHEMA);
  return db;
}

test('keeps tables across a reload', async ({ page, site }) => {
  const url = await site();
  await (await openIn(page, url)).evaluate((db) => db.insert('events', [{ batch: 1, noise: 2 }]));
  const reloaded = await openIn(page, url);
  expect(await reloaded.evaluate((db) => db.sql`SELECT * FROM totals`)).toEqual([{ batch: 1, rows: 1 }]);
});

test('a page that is closed mid-insert leaves every acknowledged statement and no partial one', async ({
  context,
  site,
}) => {
  const url = await site();
  let acknowledged = 0;
  for (const pauseMs of [0, 15, 40, undefined]) {
    const page = await context.newPage();
    const db = await openIn(page, url);
    const [batches, totals] = await db.evaluate((db) =>
      Promise.all([
        db.sql`SELECT batch, count() AS rows FROM events GROUP BY batch ORDER BY batch`,
        db.sql`SELECT batch, rows FROM totals FINAL ORDER BY batch`,
      ]),
    );
    expect(batches.length).toBeGreaterThanOrEqual(acknowledged);
    expect(batches).toEqual(batches.map((_, batch) => ({ batch, rows: 100_000 })));
    expect(totals).toEqual(batches);
    if (pauseMs === undefined) break;
    const task = async (db, [first, pauseMs]) => {
      let next = first;
      const insert = () =>
        db.exec(`INSERT INTO events SELECT ${next}, rand64() FROM numbers(100000)`).then(() => next++);
      await insert();
      void (async () => {
        for (;;) await insert();
      })();
      await new Promise((resolve) => setTimeout(resolve, pauseMs));
      return next;
    };
    acknowledged = await db.evaluate(task, [batches.length, pauseMs]);
    await page.close();
  }
});

test('a full quota fails the statement and keeps what was there', async ({ page, context, site }) => {
  const url = await site();
  await page.goto(url);
  const devtools = await context.newCDPSession(page);
  await devtools.send('Storage.overrideQuotaForOrigin', { origin: new URL(url).origin, quotaSize: 3e6 });
  const failure = await (
    await openIn(page, url)
  ).evaluate(async (db) => {
    await db.exec('INSERT INTO events VALUES (0, 1)');
    const error = await db
      .exec('INSERT INTO events SELECT 1, rand64() FROM numbers(2000000)')
      .catch((thrown) => thrown);
    await db.exec('INSERT INTO events VALUES (0, 2)');
    return error?.type;
  });
  expect(failure).toBe('NOT_ENOUGH_SPACE');
  expect(await (await openIn(page, url)).evaluate((db) => db.queryText('SELECT * FROM events'))).toBe('0\t1\n0\t2\n');
});
