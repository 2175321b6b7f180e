// The `sql` tag, its fragments, and positional parameters.

import assert from 'node:assert/strict';
import { after, it } from 'node:test';
import { open, sql } from 'headrace';
import { failsWith, valueOf } from './support.js';

const db = await open({ threads: 1 });
after(() => db.close());
await db.insert('t', [
  { id: 1, name: 'b7' },
  { id: 2, name: 'a' },
  { id: 3, name: "it's" },
]);

const idsOf = async (query, options) => (await db.query(query, options)).rows().map(({ id }) => id);

it('refuses a value inside quotes, and names the fix', async () => {
  const x = 'a';
  for (const query of [
    sql`SELECT '%${x}%'`,
    sql`SELECT E'\'${x}'`,
    sql`SELECT "${x}" FROM t`,
    sql`SELECT $$${x}$$`,
    sql`SELECT '${sql.identifier(x)}'`,
  ]) {
    await failsWith(db.query(query), 'BAD_ARGUMENTS', /inside quotes.*'%' \+ text/);
  }
  assert.deepEqual(await idsOf(sql`SELECT id FROM t /* it's ${x} */ WHERE name = ${x} -- or ${x}'s`), [2]);
  assert.equal(await valueOf(db, sql`SELECT 'C:\' || ${x} || ''''`), "C:\\a'");
  assert.equal(await valueOf(db, sql`SELECT concat('\'', ${x})`, { settings: { dialect: 'clickhouse' } }), "'a");
});

it('refuses a value as a key, and names the fix', async () => {
  const column = 'name';
  for (const query of [
    sql`SELECT * FROM t ORDER BY ${column}`,
    sql`SELECT * FROM t ORDER BY id, ${column} DESC LIMIT 1`,
    sql`SELECT count(*) FROM t GROUP BY ${1}`,
    sql`SELECT rank() OVER (PARTITION BY ${column} ORDER BY id) FROM t`,
  ]) {
    await failsWith(db.query(query), 'BAD_ARGUMENTS', /sql\.identifier/);
  }
  assert.deepEqual(await idsOf(sql`SELECT id FROM t ORDER BY ${sql.identifier(column)}`), [2, 1, 3]);
  assert.deepEqual(
    await idsOf(sql`SELECT id FROM t ORDER BY ${3} = id DESC, greatest(id, ${0}) LIMIT ${0}, ${2}`),
    [3, 1],
  );
});

it('hands a backslash to the engine', async () => {
  assert.deepEqual(await db.sql`SELECT id FROM t WHERE name ~ '\d+\b'`, [{ id: 1 }]);
  assert.deepEqual(await db.sql`SELECT 'C:\new\\' AS \`a\`, '\${x}' AS b`, [{ a: 'C:\\new\\\\', b: '${x}' }]);
});

it('nests and joins fragments, in every call that takes SQL', async () => {
  const where = sql.join(
    [sql`id IN (${sql.join([1, 2, 3])})`, sql`name <> ${"it's"}`, sql`id > {least:UInt8}`],
    ' AND ',
  );
  const query = sql`SELECT id FROM ${sql.identifier('default', 't')} WHERE ${where} ORDER BY id ${sql.raw('DESC')}`;
  const options = { params: { least: 0 } };
  assert.deepEqual(await idsOf(query, options), [2, 1]);
  assert.equal(await db.queryText(query, options), '2\n1\n');
  for await (const block of db.stream(query, options)) assert.equal(block.rowCount, 2);
  assert.ok((await db.profile(query, options)).length > 0);
  const watched = await new Promise((resolve) => {
    const stop = db.watch(query, (result) => (stop(), resolve(result.rowCount)), options);
  });
  assert.equal(watched, 2);
  assert.throws(() => `${query}`, /not a string/);
});

it('keeps any name a name', async () => {
  for (const dialect of ['standard', 'clickhouse']) {
    for (const name of ['a"; DROP TABLE t; --', 'back\\', "it's `$1` */\n", 'é 😀']) {
      const result = await db.query(sql`SELECT 1 AS ${sql.identifier(name)}`, { settings: { dialect } });
      assert.deepEqual(result.rows(), [{ [name]: 1 }]);
    }
  }
  assert.throws(() => sql.identifier(undefined), { type: 'BAD_ARGUMENTS' });
});

it('binds positional parameters', async () => {
  const result = await db.query("SELECT $2, $1, $1 + 1, '$1', $$ $2 $$ -- $9", { params: [5, null] });
  assert.deepEqual(result.arrays(), [[null, 5, 6, '$1', ' $2 ']]);
  await failsWith(db.query('SELECT $2', { params: [5] }), 'BAD_ARGUMENTS', /no value for \$2/);
  await failsWith(db.query('SELECT * FROM t ORDER BY $1', { params: ['name'] }), 'BAD_ARGUMENTS', /constant/);
});
