// Lists of sources, ZIP archives, and tables that grow.

import assert from 'node:assert/strict';
import { openAsBlob, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { gzipSync } from 'node:zlib';

import { open } from 'headrace';

import { failsWith, newFolder, onBothBuilds, valueOf } from './support.js';

function numbers(width, ...values) {
  const bytes = Buffer.alloc(8 * values.length);
  values.forEach((value, index) => bytes.writeBigUInt64LE(BigInt(value), 8 * index));
  return Buffer.concat(values.map((_, index) => bytes.subarray(8 * index, 8 * index + width)));
}

/** It has the ZIP64 form. `statedSize` lies about each entry's size. */
function zipOf(entries, statedSize) {
  const [body, directory, signature] = [[], [], (...kind) => Buffer.from([0x50, 0x4b, ...kind])];
  let offset = 0;
  for (const [path, contents] of Object.entries(entries)) {
    // Between gzip's header and its checksum is what ZIP has too.
    const [name, gzip] = [Buffer.from(path), gzipSync(contents)];
    const data = gzip.subarray(10, -8);
    const fields = [
      numbers(2, 45, 0, 8, 0, 0),
      gzip.subarray(-8, -4),
      numbers(4, 2 ** 32 - 1, 2 ** 32 - 1),
      numbers(2, name.length, 20),
    ];
    const sizes = [numbers(2, 1, 16), numbers(8, statedSize ?? Buffer.byteLength(contents), data.length)];
    directory.push(signature(1, 2, 45, 0), ...fields, Buffer.alloc(10), numbers(4, offset), name, ...sizes);
    body.push(Buffer.concat([signature(3, 4), ...fields, name, ...sizes, data]));
    offset += body.at(-1).length;
  }
  const [count, length] = [body.length, Buffer.concat(directory).length];
  const record = [
    signature(6, 6),
    numbers(8, 44),
    numbers(2, 45, 45),
    numbers(4, 0, 0),
    numbers(8, count, count, length, offset),
  ];
  const locator = [signature(6, 7), numbers(4, 0), numbers(8, offset + length), numbers(4, 1)];
  return Buffer.concat([
    ...body,
    ...directory,
    ...record,
    ...locator,
    signature(5, 6, 0, 0, 0, 0),
    Buffer.alloc(12, 255),
    numbers(2, 0),
  ]);
}

const SHOPS = {
  'a.csv': 'shop,units,price\nA,1,2\n',
  'b.csv': 'price,shop,units\n2.5,B,3\n',
  'c.csv': 'units,shop,coupon\n4,C,007\n',
};
const SHOP_ROWS = [
  { shop: 'A', units: 1, price: 2, coupon: null },
  { shop: 'B', units: 3, price: 2.5, coupon: null },
  { shop: 'C', units: 4, price: null, coupon: '007' },
];

onBothBuilds('several files', (db, threads) => {
  const rowsOf = async (table) => (await db.query(`SELECT * FROM ${table}`)).rows();

  it('make one table, from any kinds of source', async (test) => {
    const folder = newFolder(test);
    const paths = Object.entries(SHOPS).map(
      ([name, text]) => (writeFileSync(join(folder, name), text), join(folder, name)),
    );
    const [texts, zip] = [Object.values(SHOPS), zipOf(SHOPS)];
    const lists = [
      texts.map((text) => new Blob([text])),
      texts.map((text) => Buffer.from(text)),
      paths,
      await Promise.all(paths.map((path) => openAsBlob(path))),
      [new Response(texts[0]), Buffer.from(texts[1]), new File([texts[2]], 'c.csv')],
      zip,
      new Blob([zip]).stream(),
    ];
    for (const [index, sources] of lists.entries()) {
      assert.deepEqual(await db.load('shops', sources, { mode: 'replace' }), {
        rowCount: 3,
        skippedCount: 0,
        skipped: [],
      });
      assert.deepEqual(await rowsOf('shops'), SHOP_ROWS, `list ${index}`);
    }
    await failsWith(
      db.load('shops', [paths[0], 'no-such.csv'], { mode: 'replace' }),
      'FILE_DOESNT_EXIST',
      /no-such\.csv/,
    );
    await failsWith(db.load('shops', []), 'BAD_ARGUMENTS', /empty/);
    await failsWith(db.load('shops', zip, { mode: 'overwrite' }), 'BAD_ARGUMENTS', /replace/);
    assert.deepEqual(await rowsOf('shops'), SHOP_ROWS);
  });

  it('may be thousands, of which an error names the one at fault', async () => {
    const fileAt = (_, index) => new File([`id,text\n${`${index},${'x'.repeat(300)}\n`.repeat(4)}`], `${index}.csv`);
    const files = Array.from({ length: 2000 }, fileAt);
    await db.load('many', files);
    assert.equal(await valueOf(db, 'SELECT sum(id) FROM many'), 4 * 1999 * 1000);
    const bad = new File(['id,text\n1,a\n2\n3,c\n4,d\n'], 'bad.csv');
    await failsWith(db.load('faulty', [...files.slice(0, 50), bad]), 'INCORRECT_DATA', /line 3.*in bad\.csv/);
  });

  it('may be a Blob that stands for a file on the disk', async (test) => {
    const path = join(newFolder(test), 'a.csv');
    writeFileSync(path, `n,s\n${'1,text\n'.repeat(400_000)}`);
    assert.equal((await db.load('disk', await openAsBlob(path))).rowCount, 400_000);
    await db.registerFile('disk.csv', await openAsBlob(path));
    assert.equal(await valueOf(db, "SELECT sum(n) FROM file('disk.csv')"), 400_000);
    writeFileSync(path, 'n,s\n');
    await failsWith(db.query("SELECT sum(n) FROM file('disk.csv')"), 'CANNOT_READ_ALL_DATA');
  });

  it('are matched by a pattern', async () => {
    for (const [name, text] of Object.entries(SHOPS)) await db.registerFile(`shops/${name}`, text);
    assert.deepEqual(await rowsOf("file('shops/*.csv')"), SHOP_ROWS);
    assert.deepEqual((await db.query("SELECT _file FROM file('shops/{a,c}.csv')")).arrays(), [['a.csv'], ['c.csv']]);
  });

  it('in an archive leave out the hidden ones, and say so', async () => {
    const { notes } = await db.load(
      'zipped',
      zipOf({ ...SHOPS, '__MACOSX/._a.csv': 'junk', '.DS_Store': 'junk', 'folder/': '' }),
    );
    assert.deepEqual(
      notes.map(({ kind, file }) => `${kind} ${file}`),
      ['skipped-file .DS_Store', 'skipped-file __MACOSX/._a.csv'],
    );
    assert.deepEqual(await rowsOf('zipped'), SHOP_ROWS);
  });

  it('in an archive that expands too far are refused, even if it lies about their sizes', async (test) => {
    const small = await open({ threads, memoryLimit: 256 << 20 });
    test.after(() => small.close());
    const entries = { 'a.csv': Buffer.alloc(80 << 20, '1,2\n') };
    await failsWith(small.load('t', zipOf(entries)), 'TOO_MANY_BYTES', /input_format_max_zip_ratio/);
    await failsWith(small.load('t', zipOf(entries, 1 << 20)), 'CANNOT_DECOMPRESS', /checksum/);
  });
});

onBothBuilds('a table that insert made', (db, threads) => {
  const rowsOf = async (table) => (await db.query(`SELECT * FROM ${table}`)).rows();

  it('gains columns and widens them, and says so', async () => {
    assert.deepEqual(await db.insert('g', [{ id: 1, n: 1, s: 'a', later: null }]), { rowCount: 1 });
    assert.deepEqual(await db.insert('g', [{ id: 2, n: 2.5, later: 7, added: true }]), {
      rowCount: 1,
      addedColumns: [{ name: 'added', type: 'Nullable(Bool)' }],
      widenedColumns: [
        { name: 'n', from: 'Int64', to: 'Float64' },
        { name: 'later', from: 'Nullable(String)', to: 'Nullable(Int64)' },
        { name: 's', from: 'String', to: 'Nullable(String)' },
      ],
    });
    await db.insert('g', [{ id: null, n: 3 }]);
    assert.deepEqual(await rowsOf('g'), [
      { id: 1, n: 1, s: 'a', later: null, added: null },
      { id: 2, n: 2.5, s: null, later: 7, added: true },
      { id: null, n: 3, s: null, later: null, added: null },
    ]);
  });

  it('widens only as far as the values need', async () => {
    await db.insert('narrow', { a: Int8Array.of(1), f: Float32Array.of(1), o: [{ x: 1 }] });
    assert.deepEqual(await db.insert('narrow', [{ a: 2, f: 0.5, o: { x: 2 } }]), { rowCount: 1 });
    await db.insert('narrow', [{ a: 300, f: 0.1, o: { y: 'b' } }]);
    assert.deepEqual((await rowsOf('narrow')).slice(1), [
      { a: 2, f: 0.5, o: { x: 2, y: null } },
      { a: 300, f: 0.1, o: { x: null, y: 'b' } },
    ]);
  });

  it('is left as it was by rows that it refuses', async () => {
    await db.insert('kept', [{ id: 2n ** 53n + 1n }]);
    await failsWith(db.insert('kept', [{ other: 1 }]), 'NO_SUCH_COLUMN_IN_TABLE');
    await failsWith(db.insert('kept', [{ id: 2.5, more: 1 }]), 'VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE', /column id/);
    await assert.rejects(db.insert('kept', [{ id: 'text', more: 1 }]));
    assert.deepEqual(await rowsOf('kept'), [{ id: 2n ** 53n + 1n }]);
  });

  it('still grows after it was saved or kept on the disk, and a created table does not', async (test) => {
    const persist = newFolder(test);
    const first = await open({ threads, persist });
    await first.insert('grown', [{ a: 1 }]);
    await first.insert('grown', [{ a: 1.5 }]);
    await first.exec('CREATE TABLE strict (a BIGINT)');
    const from = await first.save();
    await first.close();
    for (const options of [{ from }, { persist }]) {
      const again = await open({ threads, ...options });
      try {
        await again.load('grown', new Blob(['a,b\n2,x\n']));
        assert.deepEqual((await again.query('SELECT * FROM grown')).arrays(), [
          [1, null],
          [1.5, null],
          [2, 'x'],
        ]);
        await failsWith(again.insert('strict', [{ a: 1, b: 2 }]), 'NO_SUCH_COLUMN_IN_TABLE');
      } finally {
        await again.close();
      }
    }
  });
});
