// npm run hunt:soak -- [--statements N] [--seed N]

import { parseArgs } from 'node:util';

import { inPage } from '../page.js';

const MOST_GROWTH_BYTES = 1 << 20;

const { values } = parseArgs({
  options: { statements: { type: 'string', default: '50000' }, seed: { type: 'string', default: '1' } },
});
const plan = { seed: Number(values.seed), statements: Number(values.statements) };

async function run(plan) {
  const [{ open }, { soak }] = await Promise.all([import('/pkg/index.js'), import('/tests/hunt/soak/soak.js')]);
  return soak(await open({ threads: 3 }), plan);
}

for (const isolated of [true, false]) {
  const { aborted, used } = await inPage({ isolated }, run, plan);
  console.log(
    `${isolated ? 'Isolated' : 'Not isolated'}: ${plan.statements} statements, ${aborted} aborted, tables right`,
  );
  console.log(`KB in use after each round: ${used.map((bytes) => Math.round(bytes / 1000)).join(' ')}`);
  if (used.at(-1) - used[0] > MOST_GROWTH_BYTES) process.exitCode = 1;
}
