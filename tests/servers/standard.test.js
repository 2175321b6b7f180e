// The standard dialect against a current ClickHouse. The engine runs the same statements, and the answers must be equal.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, it } from 'node:test';
import { open, sql } from 'headrace';
import { failsWith } from '../node/support.js';
import { startChdb } from './support.js';

const chdb = await startChdb();
const options = { settings: { dialect: 'standard' }, timezone: 'Europe/Oslo' };
const [local, server] = await Promise.all([
  open({ threads: 1, ...options }),
  open({ server: { url: chdb.url }, ...options }),
]);
after(() => Promise.all([local.close(), server.close()]).then(chdb.stop));

/** Floats may differ in their last digits. */
const rounded = (value) =>
  Array.isArray(value) ? value.map(rounded) : typeof value === 'number' && value % 1 ? +value.toPrecision(11) : value;

async function outcomeOf(db, statement) {
  try {
    const result = await db.query(statement);
    return { schema: result.schema, rows: rounded(result.arrays()) };
  } catch (error) {
    if (/^(NOT_IMPLEMENTED|SYNTAX_ERROR|LOGICAL_ERROR|UNKNOWN_)/.test(error.type)) throw error;
    return { error: error.message };
  }
}

const statements = readFileSync(new URL('standard.sql', import.meta.url), 'utf8')
  .split('\n')
  .filter((line) => /^[^-]/.test(line));

for (const statement of statements) {
  it(statement.slice(0, 100), async () => {
    const [expected, found] = [await outcomeOf(local, statement), await outcomeOf(server, statement)];
    assert.equal(!!expected.error, statement.endsWith('-- fails'), expected.error);
    if (expected.error) assert.ok(found.error);
    else assert.deepEqual(found, expected);
  });
}

it('binds values, counts changed rows, and writes formats as the engine does', async () => {
  for (const db of [local, server]) {
    assert.equal((await db.query(sql`UPDATE people SET name = ${"=1+'\\"} WHERE id IN (${1}, ${2})`)).affectedRows, 2);
    const query = 'SELECT name, NULL AS "it\'s", born FROM people WHERE id = $1';
    assert.equal(
      await db.queryText(query, { format: 'CSVWithNames', params: [1] }),
      '"name","it\'s","born"\n"\'=1+\'\\",,"1950-02-28"\n',
    );
    assert.equal(await db.queryText(query, { format: 'CSVWithNames', params: [0] }), '"name","it\'s","born"\n');
  }
});

it('refuses by name what would not keep its meaning', async () => {
  for (const [statement, name] of [
    ['CREATE TABLE keyed (id INTEGER PRIMARY KEY)', /PRIMARY/],
    ['DELETE FROM people RETURNING id', /RETURNING/],
    ['DELETE FROM people WHERE id = (SELECT min(id) FROM people)', /same table/],
    ['INSERT INTO people (id) VALUES ((SELECT max(id) + 1 FROM people))', /subquery/],
    ['SELECT md5(name) FROM people', /md5/i],
    ['SELECT id FROM people LIMIT (SELECT count(*) FROM people)', /LIMIT/],
    ['SELECT name FROM system.tables', /system\.tables/],
    ['BEGIN', /BEGIN/],
  ]) {
    await failsWith(server.query(statement), 'NOT_IMPLEMENTED', name);
  }
});

it('places an error in the script, and follows SET dialect', async () => {
  const error = await server.query("SELECT 'a\\';\nSELECT nothing FROM people").catch((thrown) => thrown);
  assert.deepEqual([error.type, error.position.line, error.position.column], ['UNKNOWN_IDENTIFIER', 2, 8]);
  const script = "SELECT length('é;\\'); SET dialect = 'clickhouse'; SELECT length('é;\\''); SET dialect = 'standard'";
  assert.equal(await server.queryText(script), '3\n4\n');
});
