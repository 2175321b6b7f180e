// Times a stream of small inserts into a table with an aggregating view, in Node.
// docs/contributing/benchmarks.md has the method.

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';

import { buildOptions, buildPackage } from '../../web/scripts/package.js';
import { factors, record } from './record.js';

const options = { ...buildOptions, persist: { type: 'boolean' }, 'no-build': { type: 'boolean' } };
const { values } = parseArgs({ options });
const [INSERTS, ROWS, SPAN, RUNS] = [10_000, 10, 1000, 200];

const schema = (name) => `
  CREATE TABLE ${name} (at DateTime, page String, user UInt32, ms UInt32) ENGINE = MergeTree ORDER BY (page, at);
  CREATE MATERIALIZED VIEW ${name}_hourly ENGINE = AggregatingMergeTree ORDER BY (page, hour) AS
    SELECT page, toStartOfHour(at) AS hour, countState() AS views, avgState(ms) AS mean, uniqState(user) AS users
    FROM ${name} GROUP BY page, hour`;

const QUERIES = {
  'Group the table': (name) => `SELECT page, count(), avg(ms) FROM ${name} GROUP BY page ORDER BY page`,
  'Filter by the key': (name) => `SELECT count(), max(ms) FROM ${name} WHERE page = '/page/7'`,
  'Merge the view': (name) =>
    `SELECT page, countMerge(views), avgMerge(mean), uniqMerge(users) FROM ${name}_hourly GROUP BY page ORDER BY page`,
};

const scrambled = (row, salt) => Math.imul(row + salt, 2654435761) >>> 8;
const rowAt = (row) => ({
  at: new Date((1_700_000_000 + row) * 1000),
  page: `/page/${scrambled(row, 1) % 50}`,
  user: scrambled(row, 2) % 5000,
  ms: scrambled(row, 3) % 900,
});
const rowsFrom = (first, length) => Array.from({ length }, (_, row) => rowAt(first + row));

async function timed(task) {
  const startedAt = performance.now();
  await task();
  return performance.now() - startedAt;
}

async function medianMs(task) {
  const times = [];
  for (let run = 0; run < RUNS; run++) times.push(await timed(task));
  return times.sort((a, b) => a - b)[RUNS / 2];
}

async function stream(db, name, first, count) {
  for (let insert = first; insert < first + count; insert++) await db.insert(name, rowsFrom(insert * ROWS, ROWS));
}

if (!values['no-build']) await buildPackage(values);
const folder = mkdtempSync(join(tmpdir(), 'headrace-'));
const db = await (await import('headrace')).open({ threads: 1, persist: values.persist ? folder : undefined });
try {
  await db.exec(['warming', 'streamed', 'loaded'].map(schema).join(';'));
  // Code that is still being compiled would flatter the end of the stream.
  await stream(db, 'warming', 0, 2 * SPAN);
  const spans = [];
  for (let first = 0; first < INSERTS; first += SPAN)
    spans.push(await timed(() => stream(db, 'streamed', first, SPAN)));
  console.log(`Milliseconds for each ${SPAN} inserts of ${ROWS} rows: ${spans.map(Math.round).join(' ')}`);
  console.log(`The last over the first: ${(spans.at(-1) / spans[0]).toFixed(2)}`);
  await db.insert('loaded', rowsFrom(0, INSERTS * ROWS));
  const table = {};
  for (const [title, sqlOf] of Object.entries(QUERIES)) {
    const [streamed, loaded] = ['streamed', 'loaded'].map((name) => () => db.queryText(sqlOf(name)));
    if ((await streamed()) !== (await loaded())) throw new Error(`The answers differ: ${title}`);
    const [ours, base] = [await medianMs(streamed), await medianMs(loaded)];
    table[title] = {
      'streamed, ms': +ours.toFixed(2),
      'loaded at once, ms': +base.toFixed(2),
      ratio: +(ours / base).toFixed(2),
    };
  }
  console.table(table);
  record(`bench:inserts${values.persist ? ' -- --persist' : ''}`, {
    'The last thousand of 10,000 inserts, to the first': factors([spans.at(-1) / spans[0]]),
  });
} finally {
  await db.close();
  rmSync(folder, { recursive: true });
}
