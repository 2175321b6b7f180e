// npm run bench:long: times long, flat SQL at one size and at four times that. Linear time gives a ratio of 4.

import { open } from 'headrace';

import { FLAT } from '../hunt/shapes.js';

const db = await open({ threads: 1 });

async function bestMs([sql]) {
  let best = Infinity;
  for (let run = 0; run < 3; run++) best = Math.min(best, (await db.query(sql)).stats.elapsedMs);
  return Math.round(best);
}

const rows = {};
for (const [name, [size, make]] of Object.entries(FLAT)) {
  const [ms, longerMs] = [await bestMs(make(size)), await bestMs(make(4 * size))];
  rows[name] = { size, ms, 'ms at 4 times the size': longerMs, ratio: Number((longerMs / ms).toFixed(1)) };
}
console.table(rows);
await db.close();
