// What `bench:large` measures, in Node and in a page alike.

const OPENINGS = 5;
const RELATIVE_ERROR = 1e-9;

async function timed(work) {
  const start = performance.now();
  const value = await work();
  return { ms: performance.now() - start, value };
}

/** Values that can leave a page. */
const plain = (result) =>
  result.arrays().map((row) => row.map((value) => (typeof value === 'number' ? value : String(value))));

async function hashOfRows(db, sql) {
  let hash = 0;
  for await (const bytes of db.streamBytes(sql, { format: 'TSV' })) {
    for (let at = 0; at < bytes.length; at++) hash = Math.imul(hash ^ bytes[at], 0x01000193);
  }
  return [[String(hash)]];
}

async function answer(db, { sql, isStreamed }) {
  try {
    const { ms, value } = await timed(async () => (isStreamed ? hashOfRows(db, sql) : plain(await db.query(sql))));
    return { ms, rows: value };
  } catch (error) {
    return { problem: error.message };
  }
}

function areSame(a, b) {
  const isClose = (x, y) =>
    Object.is(x, y) ||
    (!(Number.isSafeInteger(x) && Number.isSafeInteger(y)) && Math.abs(x - y) <= RELATIVE_ERROR * Math.abs(y));
  const isSame = (x, y) => (typeof x === 'number' ? isClose(x, y) : x === y);
  return a.length === b.length && a.every((row, at) => row.every((value, column) => isSame(value, b[at][column])));
}

/** The query with every column as a further sort key, so that no rows tie at its LIMIT. */
function withoutTies(sql, columnCount) {
  const [, body, limit = ''] = sql.match(/^([^]*?)(\s+LIMIT \d+(?:\s+OFFSET \d+)?)?[\s;]*$/i);
  const positions = Array.from({ length: columnCount }, (_, index) => index + 1).join(', ');
  return `${body}${/ORDER BY[^)]*(\([^)]*\)[^)]*)*$/i.test(body) ? ', ' : ' ORDER BY '}${positions}${limit}`;
}

/** `file` has the table's rows, `digest` is a query with its right answer, and `persist` names two new databases. */
export async function measureLarge(open, { file, persist, threads, memoryLimit, schema, table, digest, queries }) {
  async function using(options, use) {
    const db = await open({ persist: persist[0], threads, timezone: 'UTC', ...options });
    return use(db).finally(() => db.close());
  }
  async function answers(db, list) {
    const found = [];
    for (const query of list) found.push(await answer(db, query));
    return found;
  }
  const heap = async (db) =>
    Number((await db.sql`SELECT value FROM system.metrics WHERE metric = 'HeapSize'`)[0].value);

  const figures = await using({ memoryLimit }, async (db) => {
    await db.exec(schema);
    const { ms: loadMs } = await timed(() => db.load(table, file));
    const [loadHeap, stored] = [await heap(db), await answer(db, digest)];
    const isLoaded = stored.rows?.flat().join() === digest.expected;
    const [{ rows, bytes }] = (await db.memory()).tables;
    return { loadMs, loadHeap, isLoaded, rows, bytes, limited: await answers(db, queries), heap: await heap(db) };
  });
  const { limited } = figures;
  const differing = [];
  const unlimited = await using({}, async (db) => {
    const found = await answers(db, queries);
    for (const [at, { rows }] of found.entries()) {
      if (!rows || !limited[at].rows || areSame(limited[at].rows, rows)) continue;
      const query = { ...queries[at], sql: withoutTies(queries[at].sql, rows[0]?.length ?? 1) };
      differing.push({
        at,
        query,
        expected: rows.length === limited[at].rows.length && (await answer(db, query)).rows,
      });
    }
    return found;
  });
  await using({ memoryLimit }, async (db) => {
    for (const { at, query, expected } of differing) {
      const { rows, problem } = await answer(db, query);
      if (!rows || !expected || !areSame(rows, expected)) limited[at].problem = problem ?? 'The answers differ';
    }
  });

  await using({ persist: persist[1] }, (db) => db.exec(schema));
  const openMs = [[], []];
  for (let run = 0; run < 2 * OPENINGS; run++) {
    const start = performance.now();
    await using({ persist: persist[run % 2], memoryLimit }, async (db) => {
      await db.query(`SELECT count() FROM ${table}`);
      openMs[run % 2].push(performance.now() - start);
    });
  }
  const outcomes = queries.map(({ name }, at) => ({
    name,
    ms: limited[at].ms,
    unlimitedMs: unlimited[at].ms,
    problem: limited[at].problem ?? unlimited[at].problem,
  }));
  const medians = openMs.map((times) => times.sort((a, b) => a - b)[OPENINGS >> 1]);
  return { ...figures, limited: undefined, outcomes, openMs: medians };
}
