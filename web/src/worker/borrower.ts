// Reads the sources that stay with a session's page.

import { Fault } from '../clickhouse/exceptions.js';
import type { Answer, Bytes, Lent } from '../protocol.js';
import type { Post } from './scope.js';

export class Borrower {
  readonly #asked = new Map<number, (answer: Answer) => void>();
  /** A late answer to an earlier engine must not pass for one to this. */
  #lastAsked = Math.floor(Math.random() * 2 ** 52);

  constructor(private readonly post: Post) {}

  borrow({ lent, size }: Lent) {
    const read = (start: number, end: number) =>
      new Promise<Bytes>((resolve, reject) => {
        this.#asked.set(++this.#lastAsked, (answer) =>
          'bytes' in answer ? resolve(answer.bytes) : reject(new Fault(answer.failure)),
        );
        this.post({ kind: 'ask', id: this.#lastAsked, lent, start, end });
      });
    return { size, read, close: () => this.post({ kind: 'return', id: 0, lent }) };
  }

  receive(id: number, answer: Answer): void {
    this.#asked.get(id)?.(answer);
    this.#asked.delete(id);
  }
}
