// open({ server }) against a real server. The same calls run on the engine, which shows that they behave alike.

import assert from 'node:assert/strict';
import { after, before, describe, it } from 'node:test';

import { open } from 'headrace';

import { ENDLESS, failsWith, valueOf } from '../node/support.js';
import { READER, startClickHouse, until } from './support.js';

const server = await startClickHouse();
after(() => server.stop());

const FAILS_LATE = 'SELECT number, throwIf(number = 3000000) FROM numbers(4000000)';

const backends = {
  engine: { settings: { dialect: 'clickhouse' } },
  server: { server: { url: server.url, ...READER } },
};

for (const [title, options] of Object.entries(backends)) {
  describe(`calls on the ${title}`, () => {
    let db;
    before(async () => (db = await open(options)));
    after(() => db.close());

    it('run a script, and give the result of its last statement', async () => {
      const result = await db.query(`
        CREATE TABLE script (id UInt64, note String) ENGINE = MergeTree ORDER BY id; -- one; two
        INSERT INTO script VALUES (1, 'a;b'), (2, 'it\\'s');
        /* ; */ SELECT * FROM script ORDER BY id;`);
      assert.deepEqual(result.arrays(), [
        [1, 'a;b'],
        [2, "it's"],
      ]);
      assert.deepEqual(result.schema, [
        { name: 'id', type: 'UInt64' },
        { name: 'note', type: 'String' },
      ]);
    });

    it('keep the statements before an error', async () => {
      const script = 'CREATE TABLE kept (n UInt8) ENGINE = Memory; SELECT nothing(); DROP TABLE kept';
      await failsWith(db.exec(script), 'UNKNOWN_FUNCTION');
      assert.equal(await valueOf(db, 'SELECT count() FROM kept'), 0);
    });

    it('give the columns of a result without rows', async () => {
      const result = await db.query('SELECT number AS n FROM numbers(5) WHERE n > 9');
      assert.deepEqual([result.rows(), result.schema], [[], [{ name: 'n', type: 'UInt64' }]]);
    });

    it('insert rows and columns, in the order of the calls', async () => {
      const rows = [
        { id: 1, 'odd `name=': "\t\n\\'é", tags: ['a', "'"], score: null },
        { id: 2, 'odd `name=': '\\N', tags: [], score: 0.5 },
      ];
      const writes = [db.insert('made', rows), db.insert('made', { id: Int32Array.of(3) })];
      // Only the engine's table grows to take the NULL.
      const expected = [...rows, { id: 3, 'odd `name=': title === 'engine' ? null : '', tags: [], score: null }];
      assert.deepEqual((await db.query('SELECT * FROM made ORDER BY id')).rows(), expected);
      await Promise.all(writes);
    });

    it('add nothing if a value does not fit', async () => {
      await db.exec('CREATE TABLE strict (n UInt8) ENGINE = Memory');
      const rows = [...Array(20_000).fill({ n: 1 }), { n: 300 }];
      await failsWith(db.insert('strict', rows), 'VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE', /300 \(row 20001, column n\)/);
      await failsWith(db.insert('strict', [{ n: null }]), 'CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN');
      await failsWith(db.insert('strict', [{ m: 1 }]), 'NO_SUCH_COLUMN_IN_TABLE');
      assert.equal(await valueOf(db, 'SELECT count() FROM strict'), 0);
    });

    it('have changed rows when they resolve', async () => {
      await db.exec(`
        CREATE TABLE changed (id UInt64, n UInt64) ENGINE = MergeTree ORDER BY id;
        INSERT INTO changed SELECT number, 1 FROM numbers(1000000);
        ALTER TABLE changed UPDATE n = 2 WHERE id < 10`);
      assert.equal(await valueOf(db, 'SELECT sum(n) FROM changed'), 1_000_010);
    });

    it('load a file', async () => {
      await db.exec('CREATE TABLE loaded (n UInt8, s String) ENGINE = Memory');
      assert.equal((await db.load('loaded', new Blob(['s;n\na;1\nb;2\n']))).rowCount, 2);
      assert.equal(await db.queryText('SELECT * FROM loaded ORDER BY n'), '1\ta\n2\tb\n');
    });

    it('stream blocks', async () => {
      let [blocks, sum] = [0, 0];
      for await (const block of db.stream('SELECT number, toString(number) AS text FROM numbers(300000)')) {
        blocks++;
        for (const { number, text } of block) sum += number + Number(text);
      }
      assert.deepEqual([blocks > 1, sum], [true, 300_000 * 299_999]);
    });

    it('write formats', async () => {
      assert.equal(await db.queryText("SELECT 1 AS n, 'a' AS s", { format: 'CSVWithNames' }), '"n","s"\n1,"a"\n');
      assert.equal(await db.queryText('SELECT 1 AS n FORMAT JSONEachRow; SELECT 2'), '{"n":1}\n2\n');
    });

    it('take text that reads like an exception for data', async () => {
      const text = 'Code: 60. DB::Exception: No table. (UNKNOWN_TABLE) (version 24.3.1.1)';
      assert.equal(await db.queryText(`SELECT '${text}'`), `${text}\n`);
    });

    it('keep SET and USE, and the settings of one call for that call', async () => {
      const own = await open(options);
      const setting = (settings) =>
        valueOf(own, "SELECT value FROM system.settings WHERE name = 'max_block_size'", { settings });
      await own.exec('CREATE DATABASE other; USE other; SET max_block_size = 77');
      await failsWith(own.exec('USE nowhere'), 'UNKNOWN_DATABASE');
      await failsWith(own.exec('SET no_such_thing = 1'), 'UNKNOWN_SETTING');
      assert.deepEqual([await setting({ max_block_size: 5 }), await setting()], ['5', '77']);
      assert.equal(await valueOf(own, 'SELECT currentDatabase()'), 'other');
      await own.close();
      await failsWith(own.query('SELECT 1'), 'ABORTED');
    });

    it("fail with ClickHouse's code and name, and a position in the script", async () => {
      await assert.rejects(db.query('SELECT * FROM missing'), {
        name: 'HeadraceError',
        code: 60,
        type: 'UNKNOWN_TABLE',
      });
      const error = await db.exec("SELECT 1;\nSELECT 'é' FROM )").catch((thrown) => thrown);
      assert.deepEqual([error.type, error.position.line, error.position.column], ['SYNTAX_ERROR', 2, 17]);
    });

    it('fail after the first rows were sent', async () => {
      const type = 'FUNCTION_THROW_IF_VALUE_IS_NON_ZERO';
      await failsWith(db.query(FAILS_LATE), type);
      for (const stream of [db.stream(FAILS_LATE), db.streamBytes(FAILS_LATE)]) {
        await stream.next();
        await failsWith(
          (async () => {
            while (!(await stream.next()).done);
          })(),
          type,
        );
      }
    });
  });
}

describe('a server', () => {
  let db;
  before(async () => (db = await open({ server: { url: server.url } })));
  after(() => db.close());
  const running = () => valueOf(db, "SELECT count() FROM system.processes WHERE query LIKE '%system.' || 'numbers%'");

  it("ends an aborted query, and the call rejects with the signal's reason", async () => {
    const controller = new AbortController();
    const rejection = assert.rejects(db.query(ENDLESS, { signal: controller.signal }), /No longer needed/);
    await until(async () => (await running()) === 1);
    controller.abort(new Error('No longer needed'));
    await rejection;
    await until(async () => (await running()) === 0);
  });

  it('ends a stream that is left', async () => {
    const stream = db.stream('SELECT number FROM system.numbers');
    assert.equal((await stream.next()).value.rows()[0].number, 0);
    await stream.return();
    await until(async () => (await running()) === 0);
  });

  it('reports the progress of a query while it runs', async () => {
    const [controller, counts] = [new AbortController(), []];
    const onProgress = ({ rowsRead }) => counts.push(rowsRead) === 2 && controller.abort();
    await assert.rejects(db.query(ENDLESS, { signal: controller.signal, onProgress }), { name: 'AbortError' });
    assert.ok(counts[1] > counts[0]);
    await until(async () => (await running()) === 0);
  });

  it("is watched for another client's changes, and calls back only for those", async () => {
    const [watcher, seen] = [await open({ server: { url: server.url, pollIntervalMs: 10 } }), []];
    watcher.watch('SELECT count() FROM watched', (result) => seen.push(result.arrays()[0][0]), {
      onError: (error) => seen.push(error.type),
    });
    for (const [at, change] of [
      'SELECT 1',
      'CREATE TABLE watched (n UInt8) ENGINE = Memory',
      'INSERT INTO watched VALUES (1)',
    ].entries()) {
      await until(() => seen.length >= at);
      await db.exec(change);
      await until(() => seen.length > at);
    }
    await failsWith(
      new Promise((_, onError) => watcher.watch('DROP TABLE watched', () => {}, { onError })),
      'READONLY',
    );
    await watcher.close();
    assert.deepEqual(seen, ['UNKNOWN_TABLE', 0, 1]);
  });

  it('refuses a wrong password at open, which the error does not show', async () => {
    const error = await open({ server: { url: server.url, username: 'reader', password: 'hunter2' } }).catch(
      (thrown) => thrown,
    );
    assert.match(error.type, /^(WRONG_PASSWORD|AUTHENTICATION_FAILED)$/);
    assert.doesNotMatch(error.stack, /hunter2/);
  });

  it('names the calls that need the engine', async () => {
    assert.deepEqual(db.info, { build: 'server', threads: 0, dialect: 'clickhouse' });
    await failsWith(db.registerFile('a.csv', 'n\n1\n'), 'NOT_IMPLEMENTED', /registerFile/);

    await failsWith(db.save(), 'NOT_IMPLEMENTED', /save/);
    await failsWith(db.memory(), 'NOT_IMPLEMENTED', /memory/);
    await failsWith(
      db.transaction(() => {}),
      'NOT_IMPLEMENTED',
      /transaction/,
    );
    await failsWith(db.profile('SELECT 1'), 'NOT_IMPLEMENTED', /profile/);
    await failsWith(db.query('SELECT count() GROUP BY dummy WITH TOTALS'), 'NOT_IMPLEMENTED', /TOTALS/);
  });
});
