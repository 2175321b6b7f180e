// Times queries on the paths of a JSON column beside the same on plain columns, in Node.
// docs/contributing/benchmarks.md has the method.

import { parseArgs } from 'node:util';

import { buildOptions, buildPackage } from '../../web/scripts/package.js';
import { factors, record } from './record.js';

const { values } = parseArgs({ options: { ...buildOptions, 'no-build': { type: 'boolean' } } });
const [EVENTS, PROPERTIES, BATCH, RUNS] = [1_000_000, 50, 50_000, 101];

const QUERIES = {
  'a text filter': (path) => `${path('p1')}, count(*) FROM $table WHERE ${path('p0')} = 'v3' GROUP BY 1`,
  'a number filter': (path) => `${path('p0')}, count(*) FROM $table WHERE ${path('p1')} > 20 GROUP BY 1`,
  'a sum': (path) => `${path('p2')}, sum(${path('p3')}) FROM $table WHERE ${path('p3')} < 30 GROUP BY 1`,
};

let seed = 1;
const below = (bound) => ((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) >>> 8) % bound;

/** Texts and numbers in turn. The first four properties are in most events, and each other is in one of eight. */
function event() {
  const properties = {};
  for (let number = 0; number < PROPERTIES; number++) {
    if (below(8) < (number < 4 ? 7 : 1)) properties[`p${number}`] = number % 2 ? below(100) : `v${below(20)}`;
  }
  return properties;
}

if (!values['no-build']) await buildPackage(values);
const db = await (await import('headrace')).open({ threads: 1 });
try {
  const columns = Array.from({ length: PROPERTIES }, (_, number) => `p${number} ${number % 2 ? 'BIGINT' : 'TEXT'}`);
  await db.exec(`CREATE TABLE plain (${columns.join(', ')}); CREATE TABLE events (props JSON)`);
  for (let done = 0; done < EVENTS; done += BATCH) {
    const events = Array.from({ length: BATCH }, event);
    await db.insert('plain', events);
    await db.insert(
      'events',
      events.map((props) => ({ props })),
    );
  }
  const table = {};
  for (const [title, clauses] of Object.entries(QUERIES)) {
    const sqlOf = (name, path) => `SELECT ${clauses(path).replace('$table', name)} ORDER BY 1`;
    const texts = [sqlOf('events', (name) => `props.${name}`), sqlOf('plain', (name) => name)];
    const [times, answers] = [[[], []], []];
    for (let run = 0; run < 2 * RUNS; run++) {
      const startedAt = performance.now();
      answers[run % 2] = await db.queryText(texts[run % 2], { format: 'TSV' });
      times[run % 2].push(performance.now() - startedAt);
    }
    if (answers[0] !== answers[1]) throw new Error(`The answers differ: ${title}`);
    const [json, plain] = times.map((own) => own.sort((a, b) => a - b)[RUNS >> 1]);
    table[title] = { 'JSON, ms': +json.toFixed(2), 'plain, ms': +plain.toFixed(2), ratio: +(json / plain).toFixed(2) };
  }
  console.table(table);
  record('bench:json', {
    [`GROUP BY on JSON paths, to plain columns: ${Object.keys(table).join(' / ')}`]: factors(
      Object.values(table).map(({ ratio }) => ratio),
    ),
  });
} finally {
  await db.close();
}
