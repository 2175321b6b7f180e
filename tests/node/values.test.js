// Values on their way into the engine and out of it.

import assert from 'node:assert/strict';
import { it } from 'node:test';

import { failsWith, onBothBuilds, valueOf } from './support.js';

const instant = new Date('2024-03-01T10:20:30.456Z');

/** A type, a value as a result holds it, and the text of that value if it has one. */
const VALUES = [
  ['UInt8', 255, '255'],
  ['Int32', -(2 ** 31), '-2147483648'],
  ['Int64', -Number.MAX_SAFE_INTEGER, '-9007199254740991'],
  ['Int64', 2n ** 53n + 1n, '9007199254740993'],
  ['UInt64', 2n ** 64n - 1n, '18446744073709551615'],
  ['Int128', -5, '-5'],
  ['Int256', -(2n ** 200n)],
  ['UInt256', 2n ** 256n - 1n],
  ['Float32', 0.5, '0.5'],
  ['Float64', -0],
  ['Float64', NaN, 'nan'],
  ['Bool', true, 'true'],
  ['Decimal(18, 2)', -2.75, '-2.75'],
  ['Decimal(18, 8)', 1e-8, '0.00000001'],
  ['Decimal(38, 25)', 0.1, '0.1'],
  ['Decimal(38, 2)', '12345678901234567890.12'],
  ['String', "it's \\ né 😀"],
  ['String', '\uFEFFmark'],
  ['String', Uint8Array.of(0xff, 0)],
  ['FixedString(3)', 'abc'],
  ['Date', '2024-03-01'],
  ['Date32', '1955-06-07'],
  ['DateTime', new Date('2106-01-01T00:00:00Z'), '2106-01-01 00:00:00'],
  ["DateTime64(3, 'Asia/Tokyo')", instant, '2024-03-01 19:20:30.456'],
  ['DateTime64(9)', instant, '2024-03-01 10:20:30.456'],
  ['DateTime64(6)', '1969-12-31T23:59:59.000001Z', '1969-12-31 23:59:59.000001'],
  ["Enum8('a' = 1, 'b' = 2)", 'b'],
  ['UUID', '61f0c404-5cb3-11e7-907b-a6006ad3dba0'],
  ['IPv4', '192.0.2.1'],
  ['IPv6', '2001:db8::1'],
  ['Nullable(Int8)', null],
  ['LowCardinality(Nullable(String))', 'a'],
  ['Array(Decimal(9, 2))', [2.75, -2.75], '[2.75,-2.75]'],
  ['Array(Array(Nullable(String)))', [['é', null, '😀', 'a'], []]],
  ['Array(Int64)', [1n, 2n ** 60n]],
  ['Array(String)', [Uint8Array.of(0xc3), Uint8Array.of(0xa9)]],
  ['Tuple(UInt8, String)', [1, 'a'], "(1,'a')"],
  ['Tuple(id UInt8, tags Array(String))', { id: 1, tags: ['a'] }],
  ['Map(String, Int8)', new Map([['a', 1]]), "{'a':1}"],
];

onBothBuilds('values', (db) => {
  const bound = (type, v, options) => valueOf(db, `SELECT {v:${type}}`, { params: { v }, ...options });

  for (const [type, value, text] of VALUES) {
    it(`come back as they went in: ${type}`, async () => {
      assert.deepEqual(await bound(type, value), value);
      if (text) assert.deepEqual(await bound(type, text), value);
      JSON.stringify(await db.query(`SELECT {v:${type}}`, { params: { v: value } }));
    });
  }

  it('take the exact form on request', async () => {
    assert.equal(await bound('Int64', 5, { exact: true }), 5n);
    assert.equal(await bound('Int32', 5, { exact: true }), 5);
    assert.equal(await bound('Decimal(9, 2)', -0.5, { exact: { decimals: true } }), '-0.5');
    assert.equal(await bound('DateTime64(3)', instant, { exact: true }), instant.toISOString());
  });

  it('cut a Date to the resolution of its type', async () => {
    assert.equal(await bound('Date', instant), '2024-03-01');
    assert.deepEqual(await bound('DateTime', instant), new Date('2024-03-01T10:20:30Z'));
  });

  it('are refused where they do not fit', async () => {
    const misfits = [
      ['UInt8', 256],
      ['UInt8', -1],
      ['Int32', 1.5],
      ['Int64', 2 ** 63],
      ['Float32', 1e300],
      ['Decimal(9, 2)', 0.125],
      ['Date', new Date('1955-06-07')],
      ['DateTime', new Date(NaN)],
      ['String', null],
      ['Array(UInt8)', 1],
      ['Tuple(a UInt8)', { b: 1 }],
    ];
    for (const [type, value] of misfits) await failsWith(bound(type, value), 'BAD_QUERY_PARAMETER', /parameter v/);
    const loop = [];
    loop.push(loop);
    for (const value of [loop, new Set(), () => 1]) await failsWith(bound('String', value), 'TYPE_MISMATCH');
  });

  it('are bound by the sql tag, never spliced', async () => {
    const values = ["'; DROP TABLE t; --", 1.5, -7, 2n ** 70n, true, null, instant, [1, 2], [1, 'a'], { a: [1] }];
    for (const value of values) assert.deepEqual(await db.sql`SELECT ${value} AS v`, [{ v: value }]);
    await failsWith(db.sql`SELECT ${undefined}`, 'BAD_ARGUMENTS');
    await failsWith(db.sql('SELECT 1'), 'BAD_ARGUMENTS');
  });
});
