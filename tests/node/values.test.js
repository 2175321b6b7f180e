// Values on their way into the engine and out of it.

import assert from 'node:assert/strict';
import { it } from 'node:test';

import { failsWith, onBothBuilds, valueOf } from './support.js';
import { instant, MISFITS, VALUES } from './value-cases.js';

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
    for (const [type, value] of MISFITS) await failsWith(bound(type, value), 'BAD_QUERY_PARAMETER', /parameter v/);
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
