// Takes the measurements of one suite at one thread count.

import { median } from './figures.js';
import { printHeader, printQuery, printSummary } from './report.js';

const PAGE_LOADS = 3;

async function measureQuery({ number, title, sql, peerSql }, ours, peer, runs) {
  const outcome = { number, title };
  try {
    const { ms, answer } = await ours.call('time', sql, runs);
    Object.assign(outcome, { ms, rows: answer.rows.length });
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
  figures.loadMs = await engine.call('load', ...loadArguments);
  Object.assign(figures, await engine.call('memory'), { heapBytes: await engine.heapBytes() });
  return { ...engine, figures };
}

export async function measureSuite(browser, suite, threads, { runs, withPeer, withStartup, ending }) {
  const ours = await prepare(browser, 'headrace', threads, [suite.schema, suite.tables, ending], withStartup);
  const peer = withPeer
    ? await prepare(browser, 'duckdb', threads, [suite.peerSchema, suite.tables], withStartup)
    : undefined;
  const run = { threads, ours: ours.figures, peer: peer?.figures, queries: [] };
  printHeader(suite.name, run);
  for (const query of suite.queries) {
    run.queries.push(await measureQuery(query, ours, peer, runs));
    printQuery(run.queries.at(-1));
  }
  printSummary(run);
  await Promise.all([ours.close(), peer?.close()]);
  return run;
}
