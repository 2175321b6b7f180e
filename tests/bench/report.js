// Prints the benchmark's tables.

import {
  goodQueries,
  growth,
  hasPeer,
  LONG_MS,
  means,
  overheads,
  ratio,
  scaling,
  speedUp,
  threadsLabel,
  throughputShare,
} from './figures.js';

const cells = (...values) =>
  values.map((value) => (typeof value === 'number' ? value.toFixed(2) : (value ?? '')).padStart(12)).join('');

const line = (label, ...values) => (label.padEnd(30) + cells(...values)).trimEnd();

export function printHeader(name, run) {
  console.log(`\n${name} on ${threadsLabel(run.threads)}`);
  const ofThreads = run.threads > 1 ? ['1 thread', 'throughput', 'serial'] : [];
  console.log(line('', 'headrace', 'duckdb-wasm', 'ratio', 'native', 'ratio', ...ofThreads));
  for (const { label, unit, value, peerValue, ratio, nativeValue, nativeRatio } of overheads(run)) {
    console.log(line(`${label}, ${unit}`, value, peerValue, ratio, nativeValue, nativeRatio));
  }
}

export function printQuery({ number, ms, peerMs, nativeMs, aloneMs, sideBySideMs, serialShare, problem }, threads) {
  const compared = [peerMs, nativeMs].flatMap((otherMs) => [otherMs, otherMs && ratio(ms, otherMs)]);
  const times = line(
    `Q${number}, ms`,
    ms,
    ...compared,
    aloneMs,
    throughputShare(ms, sideBySideMs, threads),
    serialShare,
  );
  console.log(problem ? `${times}  FAILED: ${problem}` : times);
}

function printScaling(run) {
  const { longCount, longShare, loadShare, shortCount, shortRatio, medianSerialShare, worstSerialShare } = scaling(run);
  const ofEngines = `throughput as a share of ${run.threads} one-thread engines' (target 0.85)`;
  const figures = [
    [longShare, `${longCount} queries over ${LONG_MS} ms: ${ofEngines}`],
    [loadShare, `Loading: ${ofEngines}`],
    [shortRatio, `${shortCount} shorter queries: time over that on one thread (target 1.05 at most)`],
    [medianSerialShare, `Bound on the serial share of the queries over ${LONG_MS} ms: the median`],
    [worstSerialShare, 'The worst'],
  ];
  for (const [figure, label] of figures) if (Number.isFinite(figure)) console.log(`${figure.toFixed(2)}  ${label}`);
}

export function printSummary(run) {
  const [{ length }, mean] = [goodQueries(run), means(run)];
  if (length > 0) console.log(line('geomean', mean.ms, mean.peerMs, mean.ratio, mean.nativeMs, mean.nativeRatio));
  console.log(`${length} of ${run.queries.length} queries ${hasPeer(run) ? 'agree' : 'ran, unchecked'}`);
  printScaling(run);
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
