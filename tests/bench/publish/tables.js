// The benchmark's results as Markdown.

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
} from '../figures.js';

const amount = (value) => value?.toFixed(value < 1 ? 2 : value < 100 ? 1 : 0) ?? '';

const factor = (value) => (Number.isFinite(value) ? `${value.toFixed(2)}×` : '');

const percent = (value) => (Number.isFinite(value) ? `${Math.round(100 * value)}%` : '');

/** A ratio to DuckDB, in bold if it is a loss. */
const verdict = (value) => (value > 1 ? `**${factor(value)}**` : factor(value));

function table(header, rows) {
  const alignments = header.map((_, at) => (at === 0 ? '---' : '--:'));
  return [header, alignments, ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

/** A figure of each of a suite's runs, as one cell. */
const byThreads = ({ runs }, figure) => runs.map(figure).filter(Boolean).join(' / ');

const queryRatios = (run) => goodQueries(run).map(({ ms, peerMs }) => ratio(ms, peerMs));

const MEANS = {
  'Queries, to duckdb-wasm': (run) => verdict(means(run).ratio),
  'Queries, to native DuckDB': (run) => verdict(means(run).nativeRatio),
  'Loading, to duckdb-wasm': ({ ours, peer }) => verdict(ours.loadMs / peer.loadMs),
};

const DETAILS = {
  'Worst query, to duckdb-wasm': (run) => verdict(Math.max(...queryRatios(run))),
  'Answers that agree': (run) => `${goodQueries(run).length} of ${run.queries.length}`,
};

function summary(suites, columns) {
  const row = (suite) => [suite.name, ...Object.values(columns).map((figure) => byThreads(suite, figure))];
  return table(['Suite', ...Object.keys(columns)], suites.map(row));
}

function scalingSection(suites) {
  const measured = suites.filter(({ runs }) => runs.at(-1).ours.sideBySideLoadMs);
  if (measured.length === 0) return [];
  const { threads } = measured[0].runs.at(-1);
  const rows = measured.map(({ name, runs }) => {
    const { longShare, loadShare, shortRatio, medianSerialShare, worstSerialShare } = scaling(runs.at(-1));
    const serial = [medianSerialShare, worstSerialShare].map(percent).filter(Boolean).join(' / ');
    return [name, percent(longShare), percent(loadShare), factor(shortRatio), serial];
  });
  return [
    `The throughput of ${threads} threads as a share of that of ${threads} one-thread engines side by side, ` +
      `and for short queries, the time on ${threads} threads over that on one:`,
    table(['Suite', `Queries over ${LONG_MS} ms`, 'Loading', 'Shorter queries', 'Serial share, median / worst'], rows),
  ];
}

const engineHeadings = (runs) =>
  runs.flatMap(({ threads }) => [`Headrace, ${threadsLabel(threads)}`, 'To duckdb-wasm', 'To native']);

function overheadTable({ runs }) {
  const rows = overheads(runs[0]).map(({ label, unit }, at) => [
    `${label}, ${unit}`,
    ...runs
      .map((run) => overheads(run)[at])
      .flatMap((row) => [amount(row.value), verdict(row.ratio), verdict(row.nativeRatio)]),
  ]);
  return table(['', ...engineHeadings(runs)], rows);
}

function queryTable({ runs }) {
  const [first, last] = [runs[0], runs.at(-1)];
  const times = ({ ms, peerMs, nativeMs, problem }) => [
    amount(ms),
    problem ? '**failed**' : verdict(ratio(ms, peerMs)),
    verdict(ratio(ms, nativeMs)),
  ];
  const ofThreads = (cells) => (last.threads > 1 ? cells : []);
  const rows = first.queries.map(({ number, title }, at) => {
    const { ms, sideBySideMs, serialShare } = last.queries[at];
    return [
      `Q${number} ${title ?? ''}`.trim(),
      ...runs.flatMap((run) => times(run.queries[at])),
      ...ofThreads([throughputShare(ms, sideBySideMs, last.threads), serialShare].map(percent)),
    ];
  });
  rows.push([
    'Geometric mean',
    ...runs.map(means).flatMap(times),
    ...ofThreads([percent(scaling(last).longShare), '']),
  ]);
  return table(['Query, ms', ...engineHeadings(runs), ...ofThreads(['Throughput', 'Serial share'])], rows);
}

const rowCount = ({ runs }) => runs[0].ours.tableRows.toLocaleString('en-US');

function suiteSection(suite) {
  const { name, runs, speedUpQueries } = suite;
  const { chosen } = runs.length > 1 ? speedUp(runs[0], runs.at(-1), speedUpQueries) : {};
  return [
    `## ${name}, ${rowCount(suite)} rows`,
    overheadTable(suite),
    queryTable(suite),
    ...(chosen
      ? [`Over Q${speedUpQueries.join(', Q')}, the geometric mean of the speed-up is ${factor(chosen)}.`]
      : []),
  ];
}

/** Compares the smallest and the largest scale of each suite that ran without the peer. */
function growthSections(suites) {
  return [...new Set(suites.map(({ name }) => name))].flatMap((name) => {
    const size = ({ runs }) => runs[0].ours.tableRows;
    const scales = suites.filter((suite) => suite.name === name).sort((a, b) => size(a) - size(b));
    if (scales.length < 2) throw new Error(`${name} ran without the peer, so it needs a second scale to compare with`);
    const [small, large] = [scales[0], scales.at(-1)];
    const rows = growth(small, large).map(({ threads, queryCount, rows, time, tables, heap }) => [
      `${threadsLabel(threads)}, ${queryCount} queries`,
      ...[rows, time, tables, heap].map(factor),
    ]);
    return [
      `## Growth of ${name}, from ${rowCount(small)} to ${rowCount(large)} rows`,
      table(['', 'Rows', 'Time of a query', 'Memory of the tables', 'Wasm heap'], rows),
    ];
  });
}

export const isCompared = ({ runs }) => hasPeer(runs[0]);

function caption(suites) {
  const machines = [...new Set(suites.map(({ machine }) => machine))].join('; ');
  const threads = suites[0].runs.map((run) => run.threads).join(' / ');
  return `Headrace's time over DuckDB's on ${threads} threads, so less is better. Measured in ${machines}.`;
}

/** For the README. */
export function headlineMarkdown(suites) {
  const compared = suites.filter(isCompared);
  return [caption(compared), summary(compared, MEANS)].join('\n\n');
}

function otherWorkSection(records) {
  const rows = records.flatMap(({ command, figures }) =>
    Object.entries(figures).map(
      ([label, result], at) => `| ${at === 0 ? `\`${command}\`` : ''} | ${label} | ${result} |`,
    ),
  );
  return rows.length > 0
    ? ['## Other work', ['| `npm run` | Figure | Result |', '| --- | --- | --: |', ...rows].join('\n')]
    : [];
}

/** For docs/performance.md. `records` are those of the smaller benchmarks. */
export function summaryMarkdown(suites, records = []) {
  const compared = suites.filter(isCompared);
  const queries = [caption(compared), summary(compared, { ...MEANS, ...DETAILS })];
  return [...queries, ...scalingSection(compared), ...otherWorkSection(records)].join('\n\n');
}

/** A whole page. */
export function queriesMarkdown(suites, chartFile) {
  return [
    '# Performance of each query',
    '`npm run bench:docs` writes this page. [Performance](performance.md) has the summary. Losses are in bold.',
    `![Each query's time as a ratio to duckdb-wasm's](${chartFile})`,
    ...suites.filter(isCompared).flatMap(suiteSection),
    ...growthSections(suites.filter((suite) => !isCompared(suite))),
  ].join('\n\n');
}
