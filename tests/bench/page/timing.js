// The method of measuring, which both engines share.

import { median } from '../figures.js';

const CALLS = 500;

export async function elapsed(task) {
  const startedAt = performance.now();
  await task();
  return performance.now() - startedAt;
}

/** The best of some runs after one to warm up. */
export async function bestOf(runs, task) {
  await task();
  let best = Infinity;
  for (let run = 0; run < runs; run++) best = Math.min(best, await elapsed(task));
  return best;
}

/** The median of many calls, after as many to warm up. */
export async function typicalTime(task) {
  const times = [];
  while (times.length < 2 * CALLS) times.push(await elapsed(task));
  return median(times.slice(CALLS));
}

export async function download(table, ending = 'csv') {
  return new Uint8Array(await (await fetch(`/data/${table}.${ending}`)).arrayBuffer());
}

export const sampleObjects = () =>
  Array.from({ length: 200_000 }, (_, id) => ({
    id,
    name: `user ${id % 5000}`,
    score: id / 7,
    active: id % 3 === 0,
  }));
