// Runs generated queries on ClickHouse, on Headrace, and on Headrace set up differently, and compares the answers.

import { open } from 'headrace';

import { Random } from '../random.js';
import { difference } from './answers.js';
import { ClickHouse } from './clickhouse.js';
import { documentedAs } from './documented.js';
import { Selects } from './selects.js';
import { makeTables } from './tables.js';

const QUERIES_PER_ROUND = 500;

/** ClickHouse's rewrites sometimes change its answer. Where they do, the plain reading counts. */
const UNOPTIMIZED = Object.fromEntries(
  `query_plan_enable_optimizations optimize_arithmetic_operations_in_aggregate_functions optimize_move_to_prewhere
  optimize_injective_functions_in_group_by optimize_group_by_function_keys optimize_aggregators_of_group_by_keys
  optimize_rewrite_sum_if_to_count_if optimize_rewrite_aggregate_function_with_if optimize_functions_to_subcolumns
  optimize_injective_functions_inside_uniq optimize_redundant_functions_in_order_by optimize_read_in_order
  optimize_time_filter_with_preimage optimize_and_compare_chain optimize_extract_common_expressions use_primary_key
  optimize_multiif_to_if optimize_use_implicit_projections optimize_distinct_in_order enable_join_runtime_filters
  use_skip_indexes use_statistics use_statistics_for_part_pruning use_top_k_dynamic_filtering`
    .split(/\s+/)
    .map((name) => [name, 0]),
);

function withSettings(sql, settings) {
  const list = Object.entries(settings).map((entry) => entry.join(' = '));
  return list.length > 0 ? `${sql} SETTINGS ${list.join(', ')}` : sql;
}

const answerOf = (db, sql) =>
  db.queryText(sql, { format: 'TSVWithNamesAndTypes' }).then(
    (text) => ({ text }),
    (error) => ({ error: error.type, message: error.message.split('\n')[0] }),
  );

/** A round has tables of its own. Its seed alone decides them and its queries. */
export function makeRound(seed) {
  const tables = makeTables(new Random(seed));
  const query = (index) => {
    const random = new Random(seed * QUERIES_PER_ROUND + index);
    return { ...new Selects(random, tables).next(), random };
  };
  return { setup: tables.flatMap((table) => table.statements(table.engine)), query };
}

function otherSettings({ random, sql }) {
  return {
    query_plan_enable_optimizations: random.below(2),
    max_threads: 1 + random.below(3),
    max_block_size: random.pick(sql.includes('t3 ') ? [100, 1000, 8191, 65_536] : [1, 2, 3, 7, 16]),
  };
}

/** Gives the outcome's name, and for a fault what differs. */
async function judge(query, { clickhouse, plain, threaded }) {
  const { isOrdered, settings } = query;
  const sql = withSettings(query.sql, settings);
  const variant = withSettings(query.sql, { ...settings, ...otherSettings(query) });
  const [ours, varied, theirs] = await Promise.all([
    answerOf(plain, sql),
    answerOf(threaded, variant),
    clickhouse?.answer(sql),
  ]);
  const bug = [ours, varied].find(({ error }) => error === 'LOGICAL_ERROR');
  if (bug) return ['fault', `${variant}\n  ${bug.message}`];
  // A row that would fail may be filtered out first in one plan and not in another.
  const inconsistency = !ours.error && !varied.error && difference(ours, varied, isOrdered);
  if (inconsistency) return ['fault', `${variant}\n  differs from the default settings at ${inconsistency}`];
  if (!theirs) return [ours.error ? 'refused' : 'same'];
  if (theirs.error) return [ours.error ? 'both refuse' : 'only ClickHouse refuses'];
  const found = difference(theirs, ours, isOrdered);
  if (!found) return ['same'];
  const unoptimized = await clickhouse.answer(withSettings(query.sql, { ...settings, ...UNOPTIMIZED }));
  if (unoptimized.error && ours.error) return ['both refuse'];
  if (!difference(unoptimized, ours, isOrdered)) return ['same as ClickHouse unoptimized'];
  const documented = documentedAs(sql);
  if (documented) return [`documented: ${documented}`];
  return ['fault', `${sql}\n  differs from ClickHouse at ${found}`];
}

/** Gives how many queries had each outcome. */
export async function huntQueries({ seed, count, usesClickHouse, onFault, onRound }) {
  const settings = { dialect: 'clickhouse' };
  const [plain, threaded] = await Promise.all([1, 3].map((threads) => open({ threads, settings })));
  const clickhouse = usesClickHouse ? new ClickHouse() : undefined;
  const outcomes = {};
  try {
    for (let round = seed, left = count; left > 0; round++, left -= QUERIES_PER_ROUND) {
      const { setup, query } = makeRound(round);
      clickhouse?.use(setup);
      await Promise.all([plain, threaded].map((db) => db.exec(setup.join(';'))));
      for (let index = 0; index < Math.min(left, QUERIES_PER_ROUND); index++) {
        const [outcome, details] = await judge(query(index), { clickhouse, plain, threaded });
        outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
        if (details) onFault(`Seed ${round}, query ${index}: ${details}`);
      }
      onRound?.(outcomes);
    }
  } finally {
    clickhouse?.close();
    await Promise.all([plain.close(), threaded.close()]);
  }
  return outcomes;
}
