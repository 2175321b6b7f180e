// Tabs that share a persistent database, and what becomes of their calls when the leading one goes.

import { launchFreezable } from './freezable.js';
import { expect, test as base } from './support.js';

const test = base.extend({
  /** Opens a tab whose `db` is the shared database. The first one leads. */
  async join({ site, newTab }, use) {
    const url = await site();
    await use(async (options, browser) => {
      const tab = await (browser ? browser.newPage() : newTab());
      await tab.goto(url);
      await tab.evaluate(async (options) => {
        globalThis.headrace = await import('/pkg/index.js');
        globalThis.db = await headrace.open({ threads: 2, persist: 'shared', ...options });
        globalThis.outcomeOf = (call) => call.then((value) => value ?? 'done').catch((error) => error.type);
      }, options);
      return tab;
    });
  },

  /** Starts a browser whose tabs can be frozen. */
  async freezable({ otherBrowserName }, use) {
    let browser;
    await use(async () => (browser = otherBrowserName ? undefined : await launchFreezable()));
    await browser?.close();
  },
});

/* global db, headrace, outcomeOf */

/** The result as text, or the type of the error. */
const run = (tab, sql) => tab.evaluate((sql) => outcomeOf(db.queryText(sql)), sql);

/** Starts a call that waits for the leader's open transaction, and gives a function that awaits it. */
async function startBlocked(leader, tab, start) {
  await run(leader, 'BEGIN; INSERT INTO t VALUES (100)');
  await tab.evaluate(start);
  return () => tab.evaluate(() => Promise.all(globalThis.calls.map(outcomeOf)));
}

const devtoolsOf = (tab) => tab.context().newCDPSession(tab);
const setLifecycle = async (tab, state) => (await tab.createCDPSession()).send('Page.setWebLifecycleState', { state });

const ENDINGS = {
  'is closed': (tab) => tab.close(),
  'is reloaded': (tab) => tab.reload(),
  'closes its db': (tab) => tab.evaluate(() => db.close()),
  'is frozen': (tab) => setLifecycle(tab, 'frozen'),
  async crashes(tab) {
    const crashed = tab.waitForEvent('crash');
    (await devtoolsOf(tab)).send('Page.crash').catch(() => {});
    await crashed;
  },
};

test('each tab sees the commits of the others, and has its own session', async ({ join, isolated }) => {
  const [a, b] = [await join({ timezone: 'Asia/Tokyo' }), await join({ threads: 1 })];
  const info = await b.evaluate(() => db.info);
  expect(info.threads).toBe(isolated ? 2 : 1);
  const isKept = await b.evaluate(() => navigator.storage.persisted());
  expect(info.storage).toBe(isKept ? 'persistent' : 'best-effort');
  await run(a, 'CREATE TABLE t (n INTEGER); CREATE TEMPORARY TABLE own (n INTEGER)');
  await a.evaluate(
    () => void db.watch('SELECT sum(n) AS n FROM t', (result) => (globalThis.seen = result.rows()[0].n)),
  );
  await b.evaluate(async () => {
    await db.insert('t', [{ n: 1 }]);
    await db.load('t', new Blob(['n\n2\n']));
    await db.load('t', new Blob(['n\n4\n']).stream());
    await db.registerFile('f.csv', 'n\n8\n');
    await db.exec("INSERT INTO t SELECT n FROM file('f.csv')");
  });
  await expect.poll(() => a.evaluate(() => globalThis.seen)).toBe(15);
  expect([await run(a, 'SELECT timezone()'), await run(b, 'SELECT timezone()')]).toEqual(['Asia/Tokyo\n', 'UTC\n']);
  expect(await run(b, 'SELECT * FROM own')).toBe('UNKNOWN_TABLE');
  expect(await run(a, "SELECT * FROM file('f.csv')")).toBe('FILE_DOESNT_EXIST');
  const streamed = await b.evaluate(async () => {
    let rows = 0;
    for await (const block of db.stream('SELECT number FROM numbers(300000)')) rows += block.rowCount;
    return rows;
  });
  expect(streamed).toBe(300_000);
});

for (const [ending, end] of Object.entries(ENDINGS)) {
  test(`when the leader ${ending}, calls under way run once in the next`, async ({
    join,
    freezable,
    otherBrowserName,
  }) => {
    test.skip(otherBrowserName && ['is frozen', 'crashes'].includes(ending), 'Only Chromium can be told to');
    const browser = ending === 'is frozen' ? await freezable() : undefined;
    const [a, b, c] = [await join({}, browser), await join({}, browser), await join({}, browser)];
    await run(a, 'CREATE DATABASE d; CREATE TABLE t (n INTEGER); INSERT INTO t VALUES (1)');
    await run(c, "USE d; SET dialect = 'clickhouse'");
    await c.evaluate(async () => {
      await db.registerFile('f.csv', 'c1\né\n');
      db.watch('SELECT sum(n) AS n FROM default.t', (result) => (globalThis.seen = result.rows()[0].n));
    });
    const outcomes = await startBlocked(a, b, () => {
      const sum = 'SELECT sum(n) FROM t';
      globalThis.calls = [db.exec('INSERT INTO t VALUES (2)'), db.insert('t', [{ n: 4 }]), db.queryText(sum)];
    });
    await end(a);
    expect(await outcomes()).toEqual(['done', { rowCount: 1 }, '7\n']);
    await expect.poll(() => c.evaluate(() => globalThis.seen)).toBe(7);
    expect(await run(c, "SELECT currentDatabase(), length(c1) FROM file('f.csv', 'CSVWithNames')")).toBe('d\t2\n');
    if (ending !== 'is frozen') return;
    await setLifecycle(a, 'active');
    expect(await run(a, 'COMMIT')).toBe('INVALID_TRANSACTION');
    expect(await run(a, 'SELECT sum(n) FROM t')).toBe('7\n');
  });
}

test('a write whose answer is lost is not applied again', async ({ join }) => {
  const [a, b] = [await join(), await join()];
  await run(a, 'CREATE TABLE t (n INTEGER)');
  await b.evaluate(async () => {
    // From here on, the tab gets no answer from this leader.
    const { get } = Object.getOwnPropertyDescriptor(MessageEvent.prototype, 'data');
    Object.defineProperty(MessageEvent.prototype, 'data', {
      get() {
        const data = get.call(this);
        return this.target instanceof BroadcastChannel && data.kind === 'output' ? { kind: 'done', id: 0 } : data;
      },
    });
    globalThis.calls = [
      db.exec('INSERT INTO t VALUES (1)'),
      db.exec('BEGIN; INSERT INTO t VALUES (2); COMMIT'),
      db.load('t', new Blob(['n\n4\n'])).then((result) => result.rowCount),
      db.exec('INSERT INTO t VALUES (8); SELECT max(number) FROM system.numbers'),
    ].map(outcomeOf);
  });
  await expect.poll(() => run(a, 'SELECT sum(n) FROM t')).toBe('15\n');
  await a.close();
  expect(await b.evaluate(() => Promise.all(globalThis.calls))).toEqual(['done', 'done', 1, 'UNFINISHED']);
  expect(await run(b, 'SELECT sum(n) FROM t')).toBe('15\n');
});

test('a call that cannot be retried fails, and has changed nothing', async ({ join }) => {
  const [a, b] = [await join(), await join()];
  await run(a, 'CREATE TABLE t (n INTEGER); CREATE TABLE later (n INTEGER)');
  await b.evaluate(async () => {
    const blocks = db.stream('SELECT number FROM system.numbers');
    await blocks.next();
    const drain = async () => {
      while (!(await blocks.next()).done);
    };
    const endless = new ReadableStream({ start: (source) => source.enqueue(new TextEncoder().encode('n\n1\n')) });
    const overtaken = db.exec('INSERT INTO t SELECT 1 FROM system.numbers WHERE ignore(number) = 1');
    globalThis.calls = [drain(), overtaken, db.load('t', endless)].map(outcomeOf);
    await new Promise((resolve) => setTimeout(resolve, 100));
    await db.exec('INSERT INTO later VALUES (1)');
  });
  await a.close();
  expect(await b.evaluate(() => Promise.all(globalThis.calls))).toEqual(Array(3).fill('NOT_A_LEADER'));
  expect(await run(b, 'SELECT count() FROM t')).toBe('0\n');
});

test('a transaction and temporary tables are not lost in silence', async ({ join }) => {
  const [a, b] = [await join(), await join()];
  await run(a, 'CREATE TABLE t (n INTEGER); CREATE TABLE hidden AS SELECT 1 AS n');
  await run(b, 'CREATE TEMPORARY TABLE hidden AS SELECT 2 AS n; BEGIN; INSERT INTO t VALUES (1)');
  await a.close();
  expect(await run(b, 'INSERT INTO t VALUES (2)')).toBe('INVALID_TRANSACTION');
  expect(await run(b, 'ROLLBACK; SELECT count() FROM t')).toBe('0\n');
  expect(await run(b, 'SELECT n FROM hidden')).toBe('TABLE_IS_DROPPED');
  expect(await run(b, 'DROP TABLE hidden; SELECT n FROM hidden')).toBe('1\n');
});

test('a tab that goes with an open transaction holds nobody up', async ({ join, freezable, otherBrowserName }) => {
  const browser = await freezable();
  const a = await join({}, browser);
  await run(a, 'CREATE TABLE t (n INTEGER)');
  for (const ending of otherBrowserName ? ['is closed'] : ['is closed', 'is frozen']) {
    const b = await join({}, browser);
    await run(b, 'BEGIN; INSERT INTO t VALUES (100)');
    await ENDINGS[ending](b);
    expect(await run(a, 'INSERT INTO t VALUES (1); SELECT max(n) FROM t')).toBe('1\n');
  }
});

test('deleteDatabase removes a database that no tab has open', async ({ join }) => {
  const [a, b] = [await join(), await join()];
  await run(a, 'CREATE TABLE t (n INTEGER)');
  const remove = () => a.evaluate(() => outcomeOf(headrace.deleteDatabase('shared')));
  await a.evaluate(() => db.close());
  expect(await remove()).toBe('CANNOT_OPEN_FILE');
  await b.close();
  expect([await remove(), await remove()]).toEqual(['done', 'done']);
  expect(await run(await join(), 'SELECT count() FROM system.tables')).toBe('0\n');
});

test('a temporary file goes with its db, or after a crash at the next open', async ({ join }) => {
  const count = (tab) =>
    tab.evaluate(async () => {
      const folder = await (await navigator.storage.getDirectory()).getDirectoryHandle('headrace-temporary');
      return (await Array.fromAsync(folder.keys())).length;
    });
  const [a, b] = [await join({ persist: undefined }), await join({ persist: undefined })];
  expect(await count(b)).toBe(2);
  await a.close();
  const afterAnotherOpen = async () => {
    await b.evaluate(async () => (await headrace.open({ threads: 1 })).close());
    return count(b);
  };
  await expect.poll(afterAnotherOpen).toBe(1);
  await b.evaluate(() => db.close());
  expect(await count(b)).toBe(0);
});
