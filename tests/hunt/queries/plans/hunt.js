// Runs each generated query with every optional pass of the optimizer off in turn, and compares the answers.
// DuckDB and PostgreSQL check the passes that cannot be left out.

import { Random } from '../../random.js';
import { setUp, startDuckDB, startHeadrace, startPostgres } from '../standard/engines.js';
import { makeQuery } from './generator.js';
import { makeTables } from './tables.js';

/**
 * @typedef {import('../standard/engines.js').Engine} Engine
 * @typedef {import('../standard/engines.js').Answer} Answer
 * @typedef {{ outcome: string, details?: string }} Verdict Only faults and refusals have details.
 * @typedef {{ outcome: string, details: string, sql: string, seed: number }} Finding
 */

const QUERIES_PER_ROUND = 100;
/** The standard dialect turns these on. Without them, what would be NULL is a zero or an empty string. */
const NULL_SETTINGS = ['join_use_nulls', 'group_by_use_nulls', 'aggregate_functions_null_for_empty'];
const THREADS = 3;
const SECONDS_PER_QUERY = 5;

/** @param {number} seed */
export const makeSetup = (seed) => makeTables(new Random(seed)).setup;

/** @param {Answer} answer */
const linesOf = ({ rows, error }) => rows?.map((row) => JSON.stringify(row)).sort() ?? [`! ${error}`];

/** The first line that differs, or nothing. @param {Answer} expected @param {Answer} found */
function difference(expected, found) {
  const [left, right] = [linesOf(expected), linesOf(found)];
  const at = (left.length > right.length ? left : right).findIndex((_, line) => left[line] !== right[line]);
  return at < 0 ? undefined : `expected ${left[at]} of ${left.length} rows, got ${right[at]} of ${right.length}`;
}

/** The error for an unknown pass lists the real ones. @param {Engine} headrace */
async function optionalPasses(headrace) {
  const { error } = await headrace.answer("SELECT 1 SETTINGS query_plan_disabled_passes = 'unknown'");
  const listed = /The passes are ([\w, ]+)/.exec(error ?? '');
  if (!listed) throw new Error(`The passes are not listed in: ${error}`);
  return listed[1].split(', ');
}

/**
 * The first has default settings on one thread. The others have small blocks, and one pass, none or all of them off.
 * @param {Random} random
 * @param {string[]} passes
 * @param {boolean} isLarge
 */
function makeSettings(random, passes, isLarge) {
  const varied = ['', ...passes, passes.join()].map((off) => {
    const block = random.pick(isLarge ? [500, 3000, 8192] : [3, 16, 100]);
    return [off, block, 1 + random.below(THREADS)];
  });
  return [['', 65_536, 1], ...varied].map(
    ([off, block, threads]) =>
      `SET query_plan_disabled_passes = '${off}', max_block_size = ${block}, max_threads = ${threads}`,
  );
}

/**
 * @param {string} sql
 * @param {string[]} settings
 * @param {{ headrace: Engine, duckdb?: Engine, postgres?: Engine }} engines
 * @returns {Promise<Verdict>}
 */
async function judge(sql, settings, { headrace, duckdb, postgres }) {
  /** @type {Answer | undefined} */
  let first;
  for (const setting of settings) {
    await headrace.answer(setting);
    const answer = await headrace.answer(sql);
    if (/^(TIMEOUT|MEMORY_LIMIT)_EXCEEDED/.test(answer.error ?? '')) return { outcome: 'too large' };
    if (/^(LOGICAL_ERROR|CRASH)/.test(answer.error ?? ''))
      return { outcome: 'fault', details: `${setting}: ${answer.error}` };
    first ??= answer;
    const details = difference(first, answer);
    if (details) return { outcome: 'fault', details: `${setting}: ${details}` };
  }
  if (first.error) return { outcome: 'refused', details: first.error };
  if (!duckdb || !postgres || !difference(await duckdb.answer(sql), first)) return { outcome: 'same' };
  const expected = await postgres.answer(sql);
  if (expected.error) return { outcome: 'no oracle' };
  const details = difference(expected, first);
  return details ? { outcome: 'fault', details: `PostgreSQL ${details}` } : { outcome: 'same' };
}

/**
 * Gives how many queries had each outcome, and the faults and refusals, each reduced to its shortest part that shows it.
 * @param {{ seed: number, count: number, entry?: string, usesOracles?: boolean, onRound?: (outcomes: Record<string, number>) => void }} options
 * @returns {Promise<{ outcomes: Record<string, number>, findings: Finding[] }>}
 */
export async function huntPlans({ seed, count, entry = 'headrace', usesOracles, onRound }) {
  const oracles = usesOracles ? { duckdb: startDuckDB(), postgres: await startPostgres() } : {};
  const engines = { headrace: await startHeadrace(entry, THREADS), ...oracles };
  /** @type {Record<string, number>} */
  const outcomes = {};
  /** @type {Finding[]} */
  const findings = [];
  try {
    const passes = await optionalPasses(engines.headrace);
    await engines.headrace.answer(`SET max_execution_time = ${SECONDS_PER_QUERY}`);
    for (let round = seed, left = count; left > 0; round++, left -= QUERIES_PER_ROUND) {
      const { tables, setup } = makeTables(new Random(round));
      await engines.headrace.answer('SET max_block_size = DEFAULT');
      await setUp(engines, setup);
      for (let index = 0; index < Math.min(left, QUERIES_PER_ROUND); index++) {
        const random = new Random(round * QUERIES_PER_ROUND + index);
        const { sql, parts, isLarge } = makeQuery(random, tables);
        const settings = makeSettings(random, passes, isLarge);
        const usesNulls = random.chance(75);
        const nulls = `SET ${NULL_SETTINGS.map((name) => `${name} = ${Number(usesNulls)}`).join(', ')}`;
        const judges = usesNulls ? engines : { headrace: engines.headrace };
        await setUp({ headrace: engines.headrace }, [nulls]);
        const { outcome, details } = await judge(sql, settings, judges);
        outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
        if (!details) continue;
        let shortest = { outcome, details, sql, seed: round };
        for (const part of parts) {
          const alone = await judge(part, settings, judges);
          if (alone.outcome !== outcome) continue;
          shortest = { ...shortest, ...alone, sql: part };
          break;
        }
        findings.push(usesNulls ? shortest : { ...shortest, sql: `${nulls}; ${shortest.sql}` });
      }
      onRound?.(outcomes);
    }
  } finally {
    await Promise.all(Object.values(engines).map((engine) => engine.close()));
  }
  return { outcomes, findings: findings.sort((a, b) => a.sql.length - b.sql.length) };
}
