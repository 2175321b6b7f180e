// The benchmark's arithmetic, its tables, and how it reads queries.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { growth, means, scaling, speedUp } from '../bench/figures.js';
import { queriesMarkdown, summaryMarkdown } from '../bench/publish/tables.js';
import { serialShare } from '../bench/serial-share.js';
import { parseQueries } from '../bench/suite.js';

const near = (value, expected) => assert.ok(Math.abs(value - expected) < 1e-9, `${value} is not ${expected}`);

const run = (threads, times, size = 1) => ({
  threads,
  ours: { tableRows: size, tableBytes: 2 * size, heapBytes: 9 + size },
  peer: { tableBytes: 4 },
  queries: times.map((ms, at) => ({ number: at + 1, ms, peerMs: 7, problem: ms ? undefined : 'refused' })),
});

test('the mean ratio adds a millisecond to each time and leaves out failures', () => {
  near(means(run(1, [1, 7, undefined])).ratio, 0.5);
});

test('the mean speed-up of chosen queries needs all of them', () => {
  const [one, two] = [run(1, [8, 8, 8, 8]), run(2, [8, 2, 1, undefined])];
  near(speedUp(one, two, [1, 2]).chosen, 2);
  assert.equal(speedUp(one, two, [1, 4]).chosen, undefined);
});

test('growth compares runs on the same threads', () => {
  const [{ time, ...others }, ...rest] = growth(
    { runs: [run(2, [1, 1])] },
    { runs: [run(1, [1, 1]), run(2, [4, 25], 11)] },
  );
  near(time, 10);
  assert.deepEqual([others, rest], [{ threads: 2, queryCount: 2, rows: 11, tables: 11, heap: 2 }, []]);
});

test('long queries are compared with engines side by side, and short ones with one thread', () => {
  const queries = [
    { ms: 40, aloneMs: 60, sideBySideMs: 64, serialShare: 0.25 },
    { ms: 6, aloneMs: 5, serialShare: 1 },
  ];
  const figures = scaling({ threads: 2, ours: { loadMs: 100, sideBySideLoadMs: 180 }, queries });
  near(figures.longShare, 0.8);
  near(figures.loadShare, 0.9);
  near(figures.shortRatio, 1.2);
  near(figures.worstSerialShare, 0.25);
});

test('time in which fewer than two processors work is serial', () => {
  const work = (startMs, durationMs) => ({ kind: 'work', startMs, durationMs });
  near(serialShare([work(1, 5), { kind: 'prepare' }, work(3, 6)], 10), 7 / 13);
});

test('the tables show losses and failures', () => {
  const suites = [{ name: 'toy', machine: 'a test', runs: [run(1, [1, 15, undefined])] }];
  assert.match(summaryMarkdown(suites), /\| toy \| 0\.71× \|.* \*\*2\.00×\*\* \| 2 of 3 \|/);
  assert.match(queriesMarkdown(suites, 'c.svg'), /\| Q3 \|.*\*\*failed\*\*/);
});

test('queries are read from under headings, or one on each line', () => {
  assert.deepEqual(parseQueries('-- Credit\n\n-- Q7 Title\nSELECT\n  1;\n'), [
    { number: 7, title: 'Title', sql: 'SELECT\n  1;' },
  ]);
  assert.deepEqual(parseQueries('SELECT 1\r\n\r\nSELECT 2\r\n').at(-1), { number: 2, sql: 'SELECT 2' });
});
