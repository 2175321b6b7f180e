// Many clients at once, whose reads and writes are aborted at random. It runs in a page.

import { Random } from '../random.js';

const CLIENTS = 8;
const BATCH_ROWS = 50;
/** Each round starts with empty tables, so memory must be level from one to the next. */
const ROUND_STATEMENTS = 2000;

const SETUP = `CREATE TABLE fixed ENGINE = MergeTree ORDER BY id AS
  SELECT number AS id, concat('w', toString(number % 100)) AS word FROM numbers(60000)`;
const TABLES = { sorted: 'MergeTree ORDER BY (n, batch)', plain: 'Memory' };

/** With their answers. */
const READS = [
  ["SELECT count() FROM fixed WHERE word = 'w7'", '600\n'],
  ['SELECT word, sum(id) AS s FROM fixed GROUP BY word ORDER BY s DESC LIMIT 1', 'w99\t18029400\n'],
  ['SELECT uniqExact(id) FROM fixed', '60000\n'],
  ['SELECT count() FROM fixed AS a JOIN fixed AS b ON a.id = b.id + 50000', '10000\n'],
  ['SELECT id FROM fixed WHERE id < 9000 ORDER BY word DESC, id LIMIT 1 OFFSET 90', '98\n'],
  ['SELECT max(r) FROM (SELECT rank() OVER (PARTITION BY word ORDER BY id) AS r FROM fixed WHERE id < 5000)', '50\n'],
];
const FAILURES = [
  ['SELECT intDiv(1, id - 30000) FROM fixed', 'ILLEGAL_DIVISION'],
  ['SELECT nothing FROM fixed', 'UNKNOWN_IDENTIFIER'],
  ['INSERT INTO plain SELECT 0, intDiv(1, id - 30000), word FROM fixed', 'ILLEGAL_DIVISION'],
  ['SELECT max(number) FROM system.numbers SETTINGS max_execution_time = 0.002', 'TIMEOUT_EXCEEDED'],
];

function expectEqual(found, expected, what) {
  if (found !== expected) throw new Error(`${what} gave ${found}, not ${expected}`);
}

const rowsOf = (batch) => Array.from({ length: BATCH_ROWS }, (_, n) => ({ batch, n, text: `row ${n}` }));
const csvOf = (rows) => ['batch,n,text', ...rows.map((row) => Object.values(row).join())].join('\n');

const WRITES = [
  (db, table, batch, options) => db.insert(table, rowsOf(batch), options),
  (db, table, batch, options) => db.load(table, new Blob([csvOf(rowsOf(batch))]), options),
  (db, table, batch, options) =>
    db.exec(
      `INSERT INTO ${table} SELECT ${batch}, id, concat('row ', toString(id)) FROM fixed WHERE id < ${BATCH_ROWS}`,
      options,
    ),
];

const brokenBatches = (table) => `SELECT count() FROM (SELECT batch FROM ${table} GROUP BY batch
  HAVING count() != ${BATCH_ROWS} OR uniqExactIf(n, text = concat('row ', toString(n))) != ${BATCH_ROWS})`;

class Round {
  /** For each table, whether each batch was acknowledged. One that was aborted may be there or not, but never in part. */
  batches = new Map(Object.keys(TABLES).map((table) => [table, new Map()]));

  constructor(db, random) {
    Object.assign(this, { db, random });
  }

  async #statement(number, options) {
    const { db, random } = this;
    const [choice, table] = [random.below(100), random.pick(Object.keys(TABLES))];
    if (choice < 35) {
      this.batches.get(table).set(number, false);
      await random.pick(WRITES)(db, table, number, options);
      this.batches.get(table).set(number, true);
    } else if (choice < 80) {
      const [sql, answer] = random.chance(25) ? [brokenBatches(table), '0\n'] : random.pick(READS);
      expectEqual(await db.queryText(sql, options), answer, sql);
    } else if (choice < 90) {
      for await (const block of db.stream('SELECT id FROM fixed', options))
        if (!block.rowCount || random.chance(50)) break;
    } else {
      const [sql, type] = random.pick(FAILURES);
      const error = await db.exec(sql, options).catch((error) => error);
      options.signal.throwIfAborted();
      expectEqual(error?.type, type, sql);
    }
  }

  /** Gives how many were aborted. */
  async run(statements) {
    let [started, aborted] = [0, 0];
    const client = async () => {
      while (started < statements) {
        const controller = new AbortController();
        if (this.random.chance(30)) setTimeout(() => controller.abort(), this.random.below(12));
        await this.#statement(++started, { signal: controller.signal }).catch((error) => {
          if (error !== controller.signal.reason) throw error;
          aborted++;
        });
      }
    };
    await Promise.all(Array.from({ length: CLIENTS }, client));
    return aborted;
  }

  async check() {
    for (const [table, batches] of this.batches) {
      expectEqual(await this.db.queryText(brokenBatches(table)), '0\n', `Counting the broken batches of ${table}`);
      const stored = new Set((await this.db.query(`SELECT DISTINCT batch FROM ${table}`)).columns().batch);
      for (const batch of stored) if (!batches.has(batch)) throw new Error(`Nobody wrote batch ${batch} of ${table}`);
      for (const [batch, isSure] of batches)
        if (isSure && !stored.has(batch)) throw new Error(`${table} lost batch ${batch}`);
    }
  }
}

/** Throws at a wrong answer. Gives the number of aborts, and the bytes in use after each round. */
export async function soak(db, { seed, statements, roundStatements = ROUND_STATEMENTS }) {
  const [random, used] = [new Random(seed), []];
  let aborted = 0;
  await db.exec(SETUP);
  for (let left = statements; left > 0; left -= roundStatements) {
    for (const [table, engine] of Object.entries(TABLES)) {
      await db.exec(`CREATE TABLE ${table} (batch UInt32, n UInt32, text String) ENGINE = ${engine}`);
    }
    const round = new Round(db, random);
    aborted += await round.run(Math.min(left, roundStatements));
    await round.check();
    await db.exec(`DROP TABLE ${Object.keys(TABLES).join(', ')}`);
    used.push((await db.memory()).used);
  }
  return { aborted, used };
}
