// Runs generated standard SQL on Headrace and PostgreSQL. Where they differ, DuckDB decides whether that is a fault.

import { Random } from '../../random.js';
import { difference } from './answers.js';
import { setUp, startDuckDB, startHeadrace, startPostgres } from './engines.js';
import { makeQuery } from './generator.js';
import { makeTables } from './tables.js';

/**
 * @typedef {Record<'headrace' | 'postgres' | 'duckdb', import('./engines.js').Engine>} Engines
 * @typedef {{ outcome: string, details?: string }} Verdict Only faults and refusals have details.
 * @typedef {{ outcome: string, details: string, sql: string, seed: number, count: number }} Finding
 */

const QUERIES_PER_ROUND = 500;

/** @param {number} seed */
export const makeSetup = (seed) => makeTables(new Random(seed));

/**
 * @param {string} sql
 * @param {Engines} engines
 * @returns {Promise<Verdict>}
 */
async function judge(sql, { headrace, postgres, duckdb }) {
  const isOrdered = / LIMIT \d+( OFFSET \d+)?$/.test(sql);
  const [ours, expected] = await Promise.all([headrace.answer(sql), postgres.answer(sql)]);
  if (/^(LOGICAL_ERROR|CRASH)/.test(ours.error ?? '')) return { outcome: 'fault', details: ours.error };
  if (expected.error) {
    // Class 22 is of errors in the data. The others say that the generator wrote what PostgreSQL lacks.
    if (!expected.error.startsWith('22')) return { outcome: 'PostgreSQL refuses' };
    if (ours.error) return { outcome: 'both fail' };
    const { error } = await duckdb.answer(sql);
    if (!error) return { outcome: 'the oracles differ' };
    if (error.includes('Overflow')) return { outcome: 'computed in a wider type' };
    return { outcome: 'fault', details: `expected the error ${expected.error}` };
  }
  const details = ours.error ?? difference(expected, ours.rows, isOrdered);
  if (!details) return { outcome: 'same' };
  const second = await duckdb.answer(sql);
  if (second.error || difference(expected, second.rows, isOrdered)) return { outcome: 'the oracles differ' };
  return { outcome: ours.error ? 'refused' : 'fault', details };
}

/**
 * The shortest of a query's expressions that has the query's outcome by itself, or else the query.
 * @param {ReturnType<typeof makeQuery>} query
 * @param {Verdict} verdict
 * @param {Engines} engines
 */
async function reduce(query, verdict, engines) {
  for (const part of query.parts) {
    const alone = await judge(part.sql, engines);
    if (alone.outcome === verdict.outcome) return { ...part, ...alone };
    // The oracles may agree on the whole by chance, or in spite of a part that each reads in its own way.
    if (alone.outcome === 'the oracles differ') return { ...part, ...alone };
    // An engine need not compute a part that the answer does not depend on.
    if (alone.outcome === 'both fail' && verdict.details.startsWith('expected the error')) return { ...part, ...alone };
  }
  return { sql: query.sql, template: query.template, ...verdict };
}

/**
 * Gives how many queries had each outcome, and the shortest fault and refusal of each template.
 * @param {{ seed: number, count: number, entry?: string, onRound?: (outcomes: Record<string, number>) => void }} options
 * @returns {Promise<{ outcomes: Record<string, number>, findings: Finding[] }>}
 */
export async function huntStandardQueries({ seed, count, entry = 'headrace', onRound }) {
  const engines = { headrace: await startHeadrace(entry), postgres: await startPostgres(), duckdb: startDuckDB() };
  /** @type {Record<string, number>} */
  const outcomes = {};
  /** @type {Map<string, Finding>} */
  const findings = new Map();
  try {
    for (let round = seed, left = count; left > 0; round++, left -= QUERIES_PER_ROUND) {
      await setUp(engines, makeSetup(round));
      for (let index = 0; index < Math.min(left, QUERIES_PER_ROUND); index++) {
        const query = makeQuery(new Random(round * QUERIES_PER_ROUND + index));
        const verdict = await judge(query.sql, engines);
        const { outcome, details, sql, template } = verdict.details ? await reduce(query, verdict, engines) : verdict;
        outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
        if (!details) continue;
        const known = findings.get(outcome + template);
        const shortest = known && known.sql.length <= sql.length ? known : { outcome, details, sql, seed: round };
        findings.set(outcome + template, { ...shortest, count: (known?.count ?? 0) + 1 });
      }
      onRound?.(outcomes);
    }
  } finally {
    await Promise.all(Object.values(engines).map((engine) => engine.close()));
  }
  return { outcomes, findings: [...findings.values()].sort((a, b) => b.count - a.count) };
}
