// Running a query again whenever what it reads has changed.

import { HeadraceError } from './error.js';

export interface Watched<T> {
  /** Resolves at the first change that a run started now would not see. */
  nextChange(signal: AbortSignal): Promise<unknown>;
  run(signal: AbortSignal): Promise<T>;
  onResult(result: T): unknown;
  onError(error: unknown): void;
}

/** The least time from the start of one run to the start of the next: a frame. */
const INTERVAL_MS = 16;
const STALE = Symbol();

const isClosing = (thrown: unknown) => thrown instanceof HeadraceError && thrown.type === 'ABORTED';

/** A run that a change overtakes is dropped, but never two in a row, or a steady stream would starve the callback. */
export async function keepWatching<T>(watched: Watched<T>, stopped: AbortSignal): Promise<void> {
  let running = new AbortController();
  stopped.addEventListener('abort', () => running.abort());
  const report = (thrown: unknown) => {
    if (!stopped.aborted && !isClosing(thrown)) watched.onError(thrown);
  };
  for (let mayDrop = true; !stopped.aborted;) {
    const [round, startedAt, dropsIfStale] = [(running = new AbortController()), performance.now(), mayDrop];
    const ending = watched.nextChange(stopped).then(
      () => void (dropsIfStale && round.abort(STALE)),
      (reason: unknown) => (round.abort(STALE), { reason }),
    );
    mayDrop = true;
    try {
      const result = await watched.run(round.signal);
      if (!stopped.aborted) await watched.onResult(result);
    } catch (thrown) {
      if (thrown === STALE) mayDrop = false;
      else report(thrown);
    }
    const failure = await ending;
    if (failure) return report(failure.reason);
    const rest = startedAt + INTERVAL_MS - performance.now();
    if (rest > 0) await new Promise((resolve) => setTimeout(resolve, rest));
  }
}
