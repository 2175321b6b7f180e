// Bounds the share of a query's work that more threads cannot speed up, from its trace on several threads.

/**
 * All time in which fewer than two processors worked counts as serial, planning and waiting included. The share is of
 * the time that one thread would need for everything, as in Amdahl's law.
 */
export function serialShare(events, elapsedMs) {
  const changes = events
    .filter(({ kind }) => kind === 'work')
    .flatMap(({ startMs, durationMs }) => [
      { atMs: startMs, change: 1 },
      { atMs: startMs + durationMs, change: -1 },
    ])
    .sort((a, b) => a.atMs - b.atMs);
  let [working, lastMs, parallelMs, parallelWorkMs] = [0, 0, 0, 0];
  for (const { atMs, change } of changes) {
    if (working > 1) {
      parallelMs += atMs - lastMs;
      parallelWorkMs += working * (atMs - lastMs);
    }
    working += change;
    lastMs = atMs;
  }
  const serialMs = Math.max(0, elapsedMs - parallelMs);
  return serialMs / (serialMs + parallelWorkMs);
}
