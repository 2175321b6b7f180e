// npm run bench:cancel -- [--aborts N]: times aborts in Chromium, on the package as it was last built.

import { parseArgs } from 'node:util';

import { inPage } from '../hunt/page.js';
import { record } from './record.js';

const { values } = parseArgs({ options: { aborts: { type: 'string', default: '25' } } });

function summary(times) {
  const sorted = times.toSorted((a, b) => a - b);
  const at = (share) => Math.round(sorted[Math.ceil(share * sorted.length) - 1]);
  return { aborts: times.length, 'median, ms': at(0.5), '99th percentile, ms': at(0.99), 'most, ms': at(1) };
}

const run = async (plan) => (await import('/tests/bench/page/cancellation.js')).timeAborts(plan);

const worst = [];
for (const threads of [1, 2]) {
  const results = await inPage({ isolated: threads > 1 }, run, { threads, aborts: Number(values.aborts) });
  const rows = results.map(({ group, name, times }) => [`${group}: ${name}`, summary(times)]);
  console.log(threads > 1 ? 'Isolated, 2 threads' : 'Not isolated, 1 thread');
  const all = summary(results.flatMap(({ times }) => times));
  console.table(Object.fromEntries([...rows, ['All', all]]));
  worst.push(all['99th percentile, ms']);
}
record('bench:cancel', {
  'From an abort to the next answer, 99th percentile on 1 / 2 threads': `${worst.join(' / ')} ms`,
});
