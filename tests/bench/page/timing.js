// The method of measuring, which both engines share.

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

export async function download(table) {
  return new Uint8Array(await (await fetch(`/data/${table}.csv`)).arrayBuffer());
}
