// Files, large values and changes against a current ClickHouse.

import assert from 'node:assert/strict';
import { after, it } from 'node:test';
import { open, sql } from 'headrace';
import { failsWith, valueOf } from '../node/support.js';
import { startChdb } from './support.js';

const chdb = await startChdb();
const db = await open({ server: { url: chdb.url } });
after(() => db.close().then(chdb.stop));

it('loads files as the engine reads them, and appends or replaces', async () => {
  const rows = async () => (await db.query('SELECT * FROM sales ORDER BY day')).arrays();
  const result = await db.load('sales', new Blob(['Sales\n\nday;price\n31.01.2024;1,5\n01.02.2024;NA\n']));
  assert.deepEqual([result.rowCount, result.notes[0].kind], [2, 'title']);
  await db.load('sales', new Blob(['price,day\n3,2024-03-01\n']).stream());
  assert.deepEqual(await rows(), [
    ['2024-01-31', 1.5],
    ['2024-02-01', null],
    ['2024-03-01', 3],
  ]);
  await assert.rejects(
    db.load('sales', new Blob(['day,price\n2024-04-01,1\n2024-04-02,cheap\n']), { mode: 'replace' }),
    /cheap/,
  );
  await assert.rejects(db.load('sales', new Blob(['day,price,more\n2024-04-01,1,2\n'])), /more/);
  assert.equal((await rows()).length, 3);
  await db.load('sales', new TextEncoder().encode('[{"day": "2025-01-01"}]'), { mode: 'replace' });
  assert.deepEqual(
    [await rows(), await db.queryText("SHOW TABLES LIKE 'sales%'")],
    [[['2025-01-01', null]], 'sales\n'],
  );
});

it('has made a change when its call resolves, and keeps a second insert of the same rows', async () => {
  await db.exec(
    'CREATE TABLE t (id Int64, n Int64) ENGINE = MergeTree ORDER BY id SETTINGS non_replicated_deduplication_window = 10',
  );
  for (let round = 0; round < 2; round++) {
    await db.insert('t', [{ id: 1, n: 1 }]);
    await db.exec('INSERT INTO t VALUES (2, 1)');
  }
  await db.exec('ALTER TABLE t UPDATE n = 5 + sleep(0.3) WHERE id = 1');
  assert.equal(await valueOf(db, 'SELECT sum(n) FROM t'), 12);
  await db.exec('ALTER TABLE t DELETE WHERE id = 2 + sleep(0.3)');
  assert.equal(await valueOf(db, 'SELECT sum(n) FROM t'), 10);
});

it('takes parameters of any size and number', async () => {
  const text = "'\\\t\né); --".repeat(40_000);
  const values = [
    text,
    [text.slice(0, 9000), null],
    new Map([['k', [new Date(5)]]]),
    new Date(-1500),
    null,
    2n ** 70n,
    0.1,
    true,
  ];
  const padding = sql.join(Array.from({ length: 1500 }, (_, n) => n));
  const [[count, ...found]] = (await db.query(sql`SELECT length([${padding}]), ${sql.join(values)}`)).arrays();
  assert.deepEqual([count, found], [1500, values]);
});

it('takes the dates that the server takes', async () => {
  const [early, late] = [new Date('0001-02-03T04:05:06.789Z'), new Date('9999-12-31T23:59:59.999Z')];
  await db.exec("CREATE TABLE dates (d Date32, t DateTime64(3, 'UTC')) ENGINE = Memory");
  await db.insert('dates', [
    { d: '0001-02-03', t: early },
    { d: late, t: late },
  ]);
  assert.deepEqual((await db.query('SELECT * FROM dates ORDER BY d')).arrays(), [
    ['0001-02-03', early],
    ['9999-12-31', late],
  ]);
  assert.deepEqual((await db.query(sql`SELECT ${early} AS a, ${late} AS b`)).arrays(), [[early, late]]);
  assert.deepEqual(
    await valueOf(db, 'SELECT {d:Date32}', { params: { d: '1600-01-01' }, dates: 'Date' }),
    new Date('1600-01-01'),
  );
  await failsWith(db.insert('dates', [{ t: new Date('+010000-01-01') }]), 'VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE');
});
