// Data from JavaScript: insert() and registerFile().

import assert from 'node:assert/strict';
import { it } from 'node:test';

import { failsWith, onBothBuilds, valueOf } from './support.js';

onBothBuilds('insert', (db) => {
  const all = (table) => db.query(`SELECT * FROM ${table}`);

  it('makes a table from rows', async () => {
    const rows = [
      { id: 1, price: 2, name: 'a', at: new Date(5), ok: true, tags: [], place: { x: 1 } },
      { id: 2, price: 2.5, name: null, at: new Date(6), ok: false, tags: ['t'], place: { x: 2 }, constructor: 'late' },
    ];
    await db.insert('made', rows);
    const result = await all('made');
    assert.equal(
      result.schema.map((field) => field.type).join(' '),
      'Int64 Float64 Nullable(String) DateTime64(3) Bool Array(String) Tuple(x Int64) Nullable(String)',
    );
    assert.deepEqual(result.rows(), [{ ...rows[0], constructor: null }, rows[1]]);
  });

  it('makes a table from columns, and leaves the arrays to their owner', async () => {
    const id = Int32Array.from({ length: 50_001 }, (_, row) => row - 1).subarray(1);
    const columns = { id, name: Array.from(id, (row) => `né ${row}`) };
    await db.insert('columnar', columns);
    assert.deepEqual((await db.query('SELECT * FROM columnar ORDER BY id')).columns(), columns);
  });

  it('converts to the types of a table, and fills in defaults', async () => {
    await db.exec("CREATE TABLE typed (id UInt8, day Date, note String DEFAULT 'none') ENGINE = MergeTree ORDER BY id");
    await db.insert('typed', [
      { id: 1, day: '2024-03-01' },
      { note: 'b', id: 2n, day: new Date('2024-03-02') },
    ]);
    await db.insert('typed', { id: Float64Array.of(3) });
    const text = await db.queryText('SELECT * FROM typed ORDER BY id');
    assert.equal(text, '1\t2024-03-01\tnone\n2\t2024-03-02\tb\n3\t1970-01-01\tnone\n');
  });

  it('names the row and column of a value that does not fit, and adds nothing', async () => {
    await db.exec('CREATE TABLE strict (n UInt8, day Date) ENGINE = Memory');
    const rows = [...Array(20_000).fill({ n: 1 }), { n: 300 }];
    await failsWith(db.insert('strict', rows), 'VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE', /300 \(row 20001, column n\)/);
    await failsWith(db.insert('strict', [{ day: '1955-06-07' }]), 'CANNOT_PARSE_DATE', /row 1, column day/);
    await failsWith(db.insert('strict', [{ n: null }]), 'CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN');
    await failsWith(db.insert('strict', [{ m: 1 }]), 'NO_SUCH_COLUMN_IN_TABLE');
    await db.insert('strict', []);
    assert.equal((await all('strict')).rowCount, 0);
  });

  it('makes no table from data that has no types or no shape', async () => {
    await failsWith(db.insert('never', []), 'CANNOT_EXTRACT_TABLE_STRUCTURE');
    await failsWith(db.insert('never', [{ v: 1 }, { v: 'a' }]), 'NO_COMMON_TYPE', /Column v/);

    await failsWith(db.insert('never', [{ v: 0.5 }, { v: 2n ** 60n + 1n }]), 'VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE');
    await failsWith(db.insert('never', { a: [1], b: [] }), 'SIZES_OF_COLUMNS_DOESNT_MATCH');
    for (const data of [{ a: 1 }, [[1]], [null], 'text']) await failsWith(db.insert('never', data), 'BAD_ARGUMENTS');
    await failsWith(all('never'), 'UNKNOWN_TABLE');
  });

  it('keeps the order of calls that are not awaited', async () => {
    const calls = [db.insert('ordered', [{ n: 1 }]), db.insert('ordered', [{ n: 2 }])];
    assert.equal(await valueOf(db, 'SELECT sum(n) FROM ordered'), 3);
    await Promise.all(calls);
  });
});

onBothBuilds('registerFile', (db) => {
  const csv = `id,name\n${Array.from({ length: 500_000 }, (_, row) => `${row},"name ${row % 7}"\n`).join('')}`;
  const bytes = new TextEncoder().encode(csv);

  for (const [kind, contents] of Object.entries({ text: csv, bytes, buffer: bytes.buffer, blob: new Blob([csv]) })) {
    it(`lets SQL read ${kind}`, async () => {
      await db.registerFile(`${kind}.csv`, contents);
      const result = await db.query(`SELECT count(), sum(id), max(name) FROM file('${kind}.csv')`);
      assert.deepEqual(result.arrays(), [[500_000, 124_999_750_000, 'name 6']]);
    });
  }

  it('replaces and forgets files, and reaches no others', async () => {
    await db.registerFile('a.csv', 'n\n1\n');
    await db.registerFile('a.csv', 'n\n2\n');
    assert.equal(await valueOf(db, "SELECT n FROM file('a.csv', 'CSVWithNames')"), 2);
    await db.unregisterFile('a.csv');
    await failsWith(db.query("SELECT * FROM file('a.csv')"), 'FILE_DOESNT_EXIST');
    await failsWith(db.query("SELECT * FROM file('package.json', 'TSV')"), 'FILE_DOESNT_EXIST');
    await failsWith(db.registerFile('a.csv', 5), 'BAD_ARGUMENTS');
  });
});
