// Prints the benchmark's tables.

import { goodQueries, growth, hasPeer, means, overheads, ratio, speedUp, threadsLabel } from './figures.js';

const cells = (...values) =>
  values.map((value) => (typeof value === 'number' ? value.toFixed(2) : (value ?? '')).padStart(12)).join('');

const line = (label, ...values) => label.padEnd(30) + cells(...values);

export function printHeader(name, run) {
  console.log(`\n${name} on ${threadsLabel(run.threads)}`);
  console.log(line('', 'headrace', ...(hasPeer(run) ? ['duckdb-wasm', 'ratio'] : [])));
  for (const row of overheads(run)) console.log(line(`${row.label}, ${row.unit}`, row.value, row.peerValue, row.ratio));
}

export function printQuery({ number, ms, peerMs, problem }) {
  const times = line(`Q${number}, ms`, ms, peerMs, peerMs === undefined ? undefined : ratio(ms, peerMs));
  console.log(problem ? `${times}  FAILED: ${problem}` : times);
}

export function printSummary(run) {
  const [{ length }, mean] = [goodQueries(run), means(run)];
  if (length > 0) console.log(line('geomean', mean.ms, mean.peerMs, mean.ratio));
  console.log(`${length} of ${run.queries.length} queries ${hasPeer(run) ? 'agree' : 'ran, unchecked'}`);
}

export function printSpeedUps({ runs: [first, ...others], speedUpQueries }) {
  for (const run of others) {
    const { queries, all, chosen } = speedUp(first, run, speedUpQueries);
    const entries = queries.map(({ number, factor }) => `Q${number} ${factor.toFixed(2)}`);
    console.log(`\nHeadrace's speed-up from ${first.threads} to ${run.threads} threads`);
    while (entries.length > 0) console.log(cells(...entries.splice(0, 8)));
    console.log(line('geomean', all));
    if (chosen) console.log(line(`geomean of Q${speedUpQueries.join(', Q')}`, chosen));
  }
}

export function printGrowth(small, large) {
  console.log(`\n${line(`Growth of ${large.name}`, 'rows', 'query time', 'tables', 'wasm heap')}`);
  for (const { threads, queryCount, rows, time, tables, heap } of growth(small, large)) {
    console.log(line(`${threadsLabel(threads)}, ${queryCount} queries`, rows, time, tables, heap));
  }
}
