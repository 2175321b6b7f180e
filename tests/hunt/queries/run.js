// npm run hunt:queries -- [--standard | --plans] [--entry FILE] [--count N] [--seed N] [--alone] [--tables]
//
// `--standard` compares the standard dialect with PostgreSQL and DuckDB, and `--plans` runs queries with each
// pass of the optimizer off. For these two, `--entry` names a module to test in place of the package. `--alone` leaves
// ClickHouse out, or with `--plans` the other two. `--tables` only prints the SQL that makes the seed's tables.

import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';

const { values } = parseArgs({
  options: {
    count: { type: 'string', default: '100000' },
    seed: { type: 'string', default: '1' },
    standard: { type: 'boolean' },
    plans: { type: 'boolean' },
    entry: { type: 'string' },
    alone: { type: 'boolean' },
    tables: { type: 'boolean' },
  },
});
const [seed, count] = [Number(values.seed), Number(values.count)];
const entry = values.entry && pathToFileURL(values.entry).href;
const onRound = (/** @type {Record<string, number>} */ outcomes) => console.log(JSON.stringify(outcomes));
const printTables = (/** @type {string[]} */ setup) => setup.forEach((statement) => console.log(`${statement};`));

async function huntStandardDialect() {
  const { huntStandardQueries, makeSetup } = await import('./standard/hunt.js');
  if (values.tables) return printTables(makeSetup(seed));
  const { outcomes, findings } = await huntStandardQueries({ seed, count, entry, onRound });
  for (const finding of findings) {
    console.log(`${finding.outcome} (${finding.count}), seed ${finding.seed}: ${finding.sql}\n  ${finding.details}`);
  }
  process.exitCode = outcomes.fault ? 1 : 0;
}

async function huntOptimizerPasses() {
  const { huntPlans, makeSetup } = await import('./plans/hunt.js');
  if (values.tables) return printTables(makeSetup(seed));
  const { outcomes, findings } = await huntPlans({ seed, count, entry, usesOracles: !values.alone, onRound });
  for (const finding of findings) {
    console.log(`${finding.outcome}, seed ${finding.seed}: ${finding.sql}\n  ${finding.details}`);
  }
  process.exitCode = outcomes.fault ? 1 : 0;
}

async function huntClickHouseDialect() {
  const { huntQueries, makeRound } = await import('./hunt.js');
  if (values.tables) return printTables(makeRound(seed).setup);
  const outcomes = await huntQueries({ seed, count, usesClickHouse: !values.alone, onFault: console.log, onRound });
  process.exitCode = outcomes.fault ? 1 : 0;
}

if (values.plans) await huntOptimizerPasses();
else if (values.standard) await huntStandardDialect();
else await huntClickHouseDialect();
