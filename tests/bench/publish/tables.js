// The benchmark's results as Markdown.

import { goodQueries, growth, hasPeer, means, overheads, ratio, speedUp, threadsLabel } from '../figures.js';

const amount = (value) => value?.toFixed(value < 1 ? 2 : value < 100 ? 1 : 0) ?? '';

const factor = (value) => (Number.isFinite(value) ? `${value.toFixed(2)}×` : '');

/** A ratio to duckdb-wasm, in bold if it is a loss. */
const verdict = (value) => (value > 1 ? `**${factor(value)}**` : factor(value));

function table(header, rows) {
  const alignments = header.map((_, at) => (at === 0 ? '---' : '--:'));
  return [header, alignments, ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function summary(suites) {
  const rows = suites.flatMap(({ name, runs }) =>
    runs.map((run) => {
      const ratios = goodQueries(run).map(({ ms, peerMs }) => ratio(ms, peerMs));
      return [
        `${name}, ${threadsLabel(run.threads)}`,
        verdict(means(run).ratio),
        verdict(Math.max(...ratios)),
        ratios.filter((value) => value > 1).length,
        `${ratios.length} of ${run.queries.length}`,
      ];
    }),
  );
  return table(['Suite', 'Geometric mean', 'Worst query', 'Queries lost', 'Answers that agree'], rows);
}

const engineHeadings = (runs) =>
  runs.flatMap(({ threads }) => [`Headrace, ${threadsLabel(threads)}`, 'duckdb-wasm', 'Ratio']);

function overheadTable({ runs }) {
  const rows = overheads(runs[0]).map(({ label, unit }, at) => [
    `${label}, ${unit}`,
    ...runs
      .map((run) => overheads(run)[at])
      .flatMap((row) => [amount(row.value), amount(row.peerValue), verdict(row.ratio)]),
  ]);
  return table(['', ...engineHeadings(runs)], rows);
}

function queryTable({ runs }) {
  const [first] = runs;
  const gains = runs.length > 1 ? [speedUp(first, runs.at(-1))] : [];
  const times = ({ ms, peerMs, problem }) => [
    amount(ms),
    amount(peerMs),
    problem ? '**failed**' : verdict(ratio(ms, peerMs)),
  ];
  const rows = first.queries.map(({ number, title }, at) => [
    `Q${number} ${title ?? ''}`.trim(),
    ...runs.flatMap((run) => times(run.queries[at])),
    ...gains.map(({ queries }) => factor(queries.find((query) => query.number === number)?.factor)),
  ]);
  rows.push(['Geometric mean', ...runs.map(means).flatMap(times), ...gains.map(({ all }) => factor(all))]);
  return table(['Query, ms', ...engineHeadings(runs), ...gains.map(() => 'Speed-up')], rows);
}

const rowCount = ({ runs }) => runs[0].ours.tableRows.toLocaleString('en-US');

function suiteSection(suite) {
  const { name, runs, speedUpQueries } = suite;
  const { chosen } = runs.length > 1 ? speedUp(runs[0], runs.at(-1), speedUpQueries) : {};
  return [
    `### ${name}, ${rowCount(suite)} rows`,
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
      `### Growth of ${name}, from ${rowCount(small)} to ${rowCount(large)} rows`,
      table(['', 'Rows', 'Time of a query', 'Memory of the tables', 'Wasm heap'], rows),
    ];
  });
}

export const isCompared = ({ runs }) => hasPeer(runs[0]);

export function resultsMarkdown(suites, chartFile) {
  const compared = suites.filter(isCompared);
  const machines = [...new Set(suites.map(({ machine }) => machine))].join('; ');
  return [
    `Measured in ${machines}. A ratio is Headrace over duckdb-wasm, so less is better. Losses are in bold.`,
    `![Each query's time as a ratio to duckdb-wasm's](${chartFile})`,
    summary(compared),
    ...compared.flatMap(suiteSection),
    ...growthSections(suites.filter((suite) => !isCompared(suite))),
  ].join('\n\n');
}
