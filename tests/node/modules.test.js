// The engine's modules: which statements need one, and what happens when it cannot be had.

import assert from 'node:assert/strict';
import { copyFileSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';

import { open } from 'headrace';

import { inRoot } from '../../web/scripts/shell.js';
import { wasmFiles } from '../../web/scripts/wasm.js';
import { ENDLESS, failsWith, newFolder, valueOf, withOpen } from './support.js';

const bytes = (text) => new TextEncoder().encode(text);
const written = (format, settings) =>
  withOpen({ threads: 1 }, (db) => db.queryBytes('SELECT number AS n FROM numbers(5)', { format, settings }));

/** A copy of the package that has no modules until `deliver` is called. */
function site(context, threads) {
  const build = threads === 1 ? 'st' : 'mt';
  const folder = newFolder(context);
  const [worker, core] = [`worker.${build}.node.js`, `headrace.${build}.wasm`];
  const modules = wasmFiles(inRoot('pkg'), build).filter((name) => name !== core);
  const link = (name) => symlinkSync(inRoot('pkg', name), join(folder, name));
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
  copyFileSync(inRoot('pkg', worker), join(folder, worker));
  link(core);
  return {
    folder,
    modules,
    deliver: () => modules.forEach(link),
    withdraw: () => modules.forEach((name) => rmSync(join(folder, name))),
    async open(options) {
      const db = await open({ threads, assetsUrl: folder, modules: 'lazy', ...options });
      context.after(() => db.close());
      return db;
    },
  };
}

const EVERYDAY = [
  ["SELECT sum(total) FROM orders JOIN people ON person = id WHERE name ILIKE '%n%'", 30],
  ['SELECT count(DISTINCT name) FROM people LEFT JOIN orders ON person = id', 2],
  ['SELECT median(total) FROM orders WHERE total > (SELECT min(total) FROM orders)', 15],
  ['SELECT sum(total) OVER (ORDER BY day) - lag(total) OVER (ORDER BY day) AS n FROM orders ORDER BY day DESC', 30],
  ["SELECT strftime(date_trunc('month', max(day)) + INTERVAL 1 DAY, '%Y/%m/%d') FROM orders", '2024/03/02'],
  ["SELECT upper(substring(name, 1, 2)) || coalesce(NULL, '!') FROM people ORDER BY name LIMIT 1", 'AN!'],
  ['SELECT round(avg(CASE WHEN kind IN (SELECT min(kind) FROM events) THEN ms END), 1) FROM events', 1.5],
  ['WITH both AS (SELECT id FROM people UNION SELECT person FROM orders) SELECT max(id) FROM both', 3],
];

/** Each gives a value, as the first statement of an engine. */
const RARE = {
  functions: [(db) => valueOf(db, "SELECT md5('a')"), '0cc175b9c0f1b6a831c399e269772661'],
  'JSON columns': [(db) => valueOf(db, `SELECT toString(('{"a":{"b":7}}'::JSON).a.b)`), '7'],
  statements: [(db) => valueOf(db, "SELECT name FROM system.databases WHERE name = 'default'"), 'default'],
  regex: [(db) => valueOf(db, "SELECT countIf(toString(number) LIKE '1_') FROM numbers_mt(300000)"), 10],
  'patterns that change': [
    (db) => valueOf(db, "SELECT countIf('ab' LIKE if(number < 200000, 'x', 'a_')) FROM numbers_mt(200003)"),
    3,
  ],
  zones: [(db) => valueOf(db, "SELECT toString(toDateTime(0, 'Asia/Tokyo'))"), '1970-01-01 09:00:00'],
  'the zone of a call': [
    (db) => valueOf(db, 'SELECT toHour(toDateTime(0))', { settings: { session_timezone: 'Asia/Tokyo' } }),
    9,
  ],
  'the zone of a script': [(db) => valueOf(db, "SET session_timezone = 'Asia/Tokyo'; SELECT toHour(toDateTime(0))"), 9],
  formats: [(db) => db.queryText('SELECT 1 AS a; SELECT 2 AS b FORMAT Values'), '1\n(2)'],
  storage: [async (db) => (await db.save()).length > 0, true],
};

const FILES = {
  Parquet: () => written('Parquet'),
  Arrow: () => written('Arrow'),
  XLSX: () => written('XLSX'),
  gzip: () => written('CSVWithNames', { output_format_compression: 'gzip' }),
  'UTF-16': () => Buffer.from('\ufeffn\n0\n1\n2\n3\n4\n', 'utf16le'),
};

for (const threads of [1, 2]) {
  describe(`modules, ${threads === 1 ? 'st' : 'mt'}`, () => {
    test('everyday work needs none', async (context) => {
      const db = await site(context, threads).open();
      await db.load('orders', bytes('\ufeffperson;day;total\n1;2024-01-05;10\n3;2024-02-01;7,5\n1;2024-03-09;20\n'));
      await db.load('events', bytes('[{"kind":"a","ms":1},{"kind":"a","ms":2},{"kind":"b","ms":9,"at":{"x":1}}]'));
      await db.exec("CREATE TABLE people (id INTEGER PRIMARY KEY, name TEXT); INSERT INTO people VALUES (1, 'Ann')");
      await db.insert('people', [{ id: 2, name: 'Bo' }]);
      for (const [sql, expected] of EVERYDAY) assert.equal(await valueOf(db, sql), expected, sql);
      assert.equal(await db.queryText('SELECT id FROM people ORDER BY id', { format: 'CSV' }), '1\n2\n');
      await failsWith(db.query("SELECT JSONExtractStrng('{}')"), 'UNKNOWN_FUNCTION', /JSONExtractString/);
    });

    for (const [name, [ask, expected]] of Object.entries(RARE)) {
      test(`${name}: fails with the name of the file, and is fetched by the next statement`, async (context) => {
        const files = site(context, threads);
        const db = await files.open();
        await failsWith(ask(db), 'SYSTEM_ERROR', /Cannot load file:.*headrace\..t\.[\w-]+\.[0-9a-f]{8}\.wasm/);
        assert.equal(await valueOf(db, 'SELECT 1'), 1);
        files.deliver();
        assert.equal(await ask(db), expected);
      });
    }

    for (const [name, make] of Object.entries(FILES)) {
      test(`a stream of ${name} loads whole, or not at all`, async (context) => {
        const files = site(context, threads);
        const db = await files.open();
        const blob = new Blob([await make()]);
        await failsWith(db.load('t', blob.stream()), 'SYSTEM_ERROR', /\.wasm/);
        await failsWith(db.query('SELECT * FROM t'), 'UNKNOWN_TABLE');
        files.deliver();
        await db.load('t', blob.stream());
        assert.equal(await db.queryText('SELECT count(), sum(n) FROM t'), '5\t10\n');
      });
    }

    test('a write that waits for one happens once, in its turn', async (context) => {
      const files = site(context, threads);
      const db = await files.open();
      await db.exec('CREATE TABLE t (a TEXT)');
      const script = "INSERT INTO t VALUES ('first'); INSERT INTO t SELECT base64Encode('a')";
      await failsWith(db.exec(script), 'SYSTEM_ERROR');
      await failsWith(db.queryBytes('DELETE FROM t RETURNING a', { format: 'Parquet' }), 'SYSTEM_ERROR');
      assert.equal(await db.queryText('SELECT a FROM t'), 'first\n');
      files.deliver();
      const [, rows] = await Promise.all([db.exec(script), db.queryText('SELECT a FROM t ORDER BY a')]);
      assert.equal(rows, 'YQ==\nfirst\nfirst\n');
    });

    test('arrive while another query keeps the threads busy', async (context) => {
      const db = await open({ threads, modules: 'lazy' });
      context.after(() => db.close());
      const control = new AbortController();
      const endless = db.query(ENDLESS.replace('numbers', 'numbers_mt'), { signal: control.signal }).catch(() => {});
      assert.equal(await valueOf(db, 'SELECT uniqExact(cityHash64(number % 1000)) FROM numbers_mt(2000000)'), 1000);
      control.abort();
      await endless;
    });

    test('a persistent database opens with those that its tables need', async (context) => {
      const persist = newFolder(context);
      const table = `CREATE TABLE t (k Int32, j JSON, at DateTime('Asia/Tokyo')) ENGINE = ReplacingMergeTree ORDER BY k`;
      await withOpen({ threads, persist }, (db) => db.exec(`${table}; INSERT INTO t VALUES (1, '{"a":5}', 0)`));
      const files = site(context, threads);
      await failsWith(files.open({ persist }), 'SYSTEM_ERROR', /\.wasm/);
      files.deliver();
      const db = await files.open({ persist });
      assert.equal(await db.queryText('SELECT j.a, at FROM t FINAL'), '5\t1970-01-01 09:00:00\n');
      await db.close();
    });

    test('eager has all of them when open() resolves', async (context) => {
      const files = site(context, threads);
      await failsWith(files.open({ modules: 'eager' }), 'SYSTEM_ERROR', /\.wasm/);
      files.deliver();
      const db = await files.open({ modules: 'eager' });
      files.withdraw();
      for (const [ask, expected] of Object.values(RARE).slice(0, 6)) assert.equal(await ask(db), expected);
    });

    test('a file of another build is refused', async (context) => {
      const files = site(context, threads);
      for (const name of files.modules) {
        const other = readFileSync(inRoot('pkg', name), 'latin1').replace(/table_[0-9a-f]{8}/, 'table_00000000');
        writeFileSync(join(files.folder, name), other, 'latin1');
      }
      await failsWith(RARE.zones[0](await files.open()), 'SYSTEM_ERROR', /Cannot load/);
    });
  });
}

test('open() refuses an unknown way of loading', () => failsWith(open({ modules: 'all' }), 'BAD_ARGUMENTS', /eager/));
