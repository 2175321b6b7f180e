// npm run hunt:queries -- [--count N] [--seed N] [--alone] [--tables]
//
// `--alone` leaves ClickHouse out. `--tables` only prints the SQL that makes the seed's tables.

import { parseArgs } from 'node:util';

import { huntQueries, makeRound } from './hunt.js';

const { values } = parseArgs({
  options: {
    count: { type: 'string', default: '100000' },
    seed: { type: 'string', default: '1' },
    alone: { type: 'boolean' },
    tables: { type: 'boolean' },
  },
});
const [seed, count] = [Number(values.seed), Number(values.count)];

if (values.tables) {
  for (const statement of makeRound(seed).setup) console.log(`${statement};`);
} else {
  const onRound = (outcomes) => console.log(JSON.stringify(outcomes));
  const outcomes = await huntQueries({ seed, count, usesClickHouse: !values.alone, onFault: console.log, onRound });
  process.exitCode = outcomes.fault ? 1 : 0;
}
