// Takes the measurements of one suite at one thread count.

import { LONG_MS, median } from './figures.js';
import { openNative } from './native.js';
import { printHeader, printQuery, printSummary } from './report.js';

const PAGE_LOADS = 3;

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

const onAll = (engines, method, ...args) => Promise.all(engines.map((engine) => engine.call(method, ...args)));

/** The mean time of a call that these engines start at the same moment. */
const together = async (engines, method, ...args) => sum(await onAll(engines, method, ...args)) / engines.length;

/** Without a schema, the types are inferred. */
async function loadTogether(engines, schema, tables, ending) {
  if (schema?.trim()) await onAll(engines, 'exec', schema);
  let ms = 0;
  for (const table of tables) {
    await onAll(engines, 'fetchTable', table, ending);
    ms += await together(engines, 'loadTable', table, schema === undefined, ending);
  }
  return ms;
}

/** A query's time on one thread: alone, and if it is long, while as many engines run it as the run has threads. */
async function measureScaling(sql, singles, runs) {
  const aloneMs = (await singles[0].call('time', sql, runs)).ms;
  if (aloneMs <= LONG_MS) return { aloneMs };
  const times = [];
  while (times.length <= runs) times.push(await together(singles, 'timeOnce', sql));
  return { aloneMs, sideBySideMs: Math.min(...times.slice(1)) };
}

async function measureQuery({ number, title, sql, peerSql }, { ours, peer, native, singles }, { runs, withTrace }) {
  const outcome = { number, title };
  try {
    const { ms, answer } = await ours.call('time', sql, runs);
    Object.assign(outcome, { ms, rows: answer.rows.length });
    if (singles.length > 0) Object.assign(outcome, await measureScaling(sql, singles, runs));
    if (withTrace) outcome.serialShare = await ours.call('leastSerialShare', sql, runs);
    if (native) outcome.nativeMs = await native.time(peerSql, runs);
    if (peer) {
      outcome.peerMs = await peer.call('time', peerSql, runs);
      outcome.problem = await peer.call('check', peerSql, answer);
    }
  } catch (error) {
    outcome.problem = error.message.split('\n')[0].replace('page.evaluate: ', '');
  }
  return outcome;
}

async function firstAnswerMs(browser, name, threads) {
  const times = [];
  while (times.length < PAGE_LOADS) times.push(await browser.timeFirstAnswer(name, threads));
  return median(times);
}

/** An engine with the suite loaded, and what was measured on the way there. */
async function prepare(browser, name, threads, loadArguments, withStartup) {
  const figures = withStartup ? { firstAnswerMs: await firstAnswerMs(browser, name, threads) } : {};
  const engine = await browser.openEngine(name, threads);
  if (withStartup) figures.selectOneMs = await engine.call('timeSelectOne');
  figures.loadMs = await loadTogether([engine], ...loadArguments);
  Object.assign(figures, await engine.call('memory'), { heapBytes: await engine.heapBytes() });
  return { ...engine, figures };
}

export async function measureSuite(browser, suite, threads, options) {
  const { withPeer, withNative, withScaling, withStartup, ending } = options;
  const { tables } = suite;
  const loadArguments = [suite.schema, tables, ending];
  const ours = await prepare(browser, 'headrace', threads, loadArguments, withStartup);
  const singles = [];
  if (withScaling && threads > 1) {
    while (singles.length < threads) singles.push(await browser.openEngine('headrace', 1));
    ours.figures.sideBySideLoadMs = await loadTogether(singles, ...loadArguments);
  }
  const peer = withPeer
    ? await prepare(browser, 'duckdb', threads, [suite.peerSchema, tables], withStartup)
    : undefined;
  const native = withNative ? await openNative(threads, suite.dataFolder) : undefined;
  try {
    const nativeFigures = native && { loadMs: await native.load(suite.peerSchema, tables) };
    const run = { threads, ours: ours.figures, peer: peer?.figures, native: nativeFigures, queries: [] };
    printHeader(suite.name, run);
    const queryOptions = { runs: options.runs, withTrace: options.withTrace && threads > 1 };
    for (const query of suite.queries) {
      run.queries.push(await measureQuery(query, { ours, peer, native, singles }, queryOptions));
      printQuery(run.queries.at(-1), threads);
    }
    printSummary(run);
    return run;
  } finally {
    await Promise.all([ours, peer, native, ...singles].map((engine) => engine?.close()));
  }
}
