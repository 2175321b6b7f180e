// Refuses the first allocation of a statement, then the second, and so on, until the statement no longer needs that many.

import assert from 'node:assert/strict';

const ROWS = `SELECT toUInt32(number) AS id, concat('w', toString(number % 50)) AS word,
  if(number % 7 = 0, NULL, number / 4) AS maybe, range(number % 3) AS list`;

const SETUP = `
  CREATE OR REPLACE TABLE a ENGINE = MergeTree ORDER BY (word, id) AS ${ROWS} FROM numbers(300);
  CREATE OR REPLACE TABLE b ENGINE = Memory AS ${ROWS} FROM numbers(100);
  DROP TABLE IF EXISTS c`;

const CONTENTS = `
  SELECT name FROM system.tables WHERE database = 'default' ORDER BY name;
  SELECT count(), sumWithOverflow(cityHash64(toString((id, word, maybe, list)))) FROM a;
  SELECT count(), sumWithOverflow(cityHash64(toString((id, word, maybe, list)))) FROM b`.split(';');

const CSV = 'id,word,maybe,list\n1000,new,1.5,"[1]"\n1001,w1,,[]\n';
const statement = (sql) => [sql, (db, settings) => db.queryText(sql, { settings })];

export const STATEMENTS = new Map([
  ...[
    "SELECT id, upper(word) FROM a WHERE match(word, '1$') AND maybe > 3 ORDER BY maybe DESC LIMIT 5",
    'SELECT word, count(), uniqExact(maybe), median(id), arraySort(groupArray(id)) FROM a GROUP BY word ORDER BY word',
    'SELECT count(), sum(b.id) FROM a FULL JOIN b ON a.word = b.word AND a.id > b.id',
    'SELECT id, sum(maybe) OVER (PARTITION BY word ORDER BY id) FROM b ORDER BY id',
    'SELECT DISTINCT n FROM a ARRAY JOIN list AS n WHERE id IN (SELECT id FROM b) ORDER BY n',
    "SELECT toString(toDateTime(id, 'Europe/Berlin')) FROM b ORDER BY id FORMAT JSONEachRow",
    'SELECT * FROM b FORMAT Parquet',
    "INSERT INTO a VALUES (1000, 'new', NULL, [1, 2])",
    'INSERT INTO a SELECT id + 1000, word, maybe, list FROM a',
    'INSERT INTO b SELECT * FROM a ORDER BY id',
    `INSERT INTO b FORMAT JSONEachRow {"id": 1000, "word": "new", "list": [4]}`,
    'CREATE TABLE c ENGINE = MergeTree ORDER BY id AS SELECT * FROM b',
    'CREATE OR REPLACE TABLE b ENGINE = Memory AS SELECT * FROM a',
    'TRUNCATE TABLE b',
    "ALTER TABLE a UPDATE maybe = 1 WHERE word = 'w1'",
    'DELETE FROM a WHERE id < 9',
    'EXCHANGE TABLES a AND b',
  ].map(statement),
  ['load of CSV', async (db, settings) => (await db.load('a', new Blob([CSV]), { settings })).rowCount],
]);

const contentsOf = (db) => Promise.all(CONTENTS.map((sql) => db.queryText(sql)));

/** Tries every `stride`th allocation, and gives how many it refused. */
export async function sweep(db, name, stride) {
  const run = (number) => STATEMENTS.get(name)(db, { memory_tracker_fault_at_allocation: number });
  await db.exec(SETUP);
  const before = await contentsOf(db);
  const expected = [await run(0), await contentsOf(db)];
  await db.exec(SETUP);
  let refused = 0;
  // A fallible allocation may be refused to no effect, so one success does not mean that there are no more.
  for (let number = 1, successes = 0; successes < 3; number += stride) {
    const where = `${name}, allocation ${number}`;
    const outcome = await run(number).catch((error) => error);
    if (outcome instanceof Error) {
      assert.equal(outcome.type, 'MEMORY_LIMIT_EXCEEDED', `${where}: ${outcome.message}`);
      assert.deepEqual(await contentsOf(db), before, where);
      [refused, successes] = [refused + 1, 0];
    } else {
      assert.deepEqual([outcome, await contentsOf(db)], expected, where);
      await db.exec(SETUP);
      successes++;
    }
  }
  return refused;
}
