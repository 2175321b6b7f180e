// `watch` against a server, which tells of no change: the query is repeated until its answer differs.

import { pause } from '../pause.js';
import type { Bytes, Query } from '../protocol.js';

const areEqual = (a: Bytes, b: Bytes) => a.length === b.length && a.every((byte, at) => byte === b[at]);

export class Watches {
  /** A watch asks for the next change and then runs its query, with the same object. */
  readonly #awaitingRun = new WeakMap<Query, (answer: Bytes) => void>();
  #ownWrite = new AbortController();

  constructor(private readonly intervalMs: number) {}

  isWatched(query: Query): boolean {
    return this.#awaitingRun.has(query);
  }

  /** The answer is the result's bytes, or those of an error's message. */
  noteRun(query: Query, answer: Bytes): void {
    this.#awaitingRun.get(query)?.(answer);
  }

  /** This `db` has written, so waiting is no use. */
  noteWrite(): void {
    this.#ownWrite.abort();
    this.#ownWrite = new AbortController();
  }

  async nextChange(query: Query, ask: () => Promise<Bytes>, signal: AbortSignal): Promise<void> {
    let written = this.#ownWrite.signal;
    const shown = await new Promise<Bytes | undefined>((resolve) => {
      this.#awaitingRun.set(query, resolve);
      signal.addEventListener('abort', () => resolve(undefined));
    });
    while (shown) {
      await pause(this.intervalMs, AbortSignal.any([signal, written]));
      written = this.#ownWrite.signal;
      if (signal.aborted || !areEqual(await ask(), shown)) return;
    }
  }
}
