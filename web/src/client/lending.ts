// Sources that cannot be sent to the engine's worker. They stay here, and it asks for their bytes.

import { failure, messageOf } from '../failures.js';
import { checked, fetchFile, networkFailure, retried, type Target } from '../fetching.js';
import { type Pieces, piecesOf } from '../pieces.js';
import type { Answer, Bytes } from '../protocol.js';

export interface Loan {
  /** `Infinity` for a stream, which gives its next piece whatever the range. */
  size: number;
  read(start: number, end: number): Promise<Answer>;
  close(): void;
}

/** Node's Blobs that stand for files cannot be read from another thread, and nothing tells them from the others. */
export function blobLoan(blob: Blob): Loan {
  async function read(start: number, end: number): Promise<Answer> {
    try {
      return { bytes: new Uint8Array(await blob.slice(start, end).arrayBuffer()) };
    } catch (thrown) {
      return { failure: failure('CANNOT_READ_ALL_DATA', `Cannot read the file: ${messageOf(thrown)}`) };
    }
  }
  return { size: blob.size, read, close() {} };
}

export class StreamLoan implements Loan {
  readonly size = Infinity;
  /** Settles when it has been read to its end, has failed, or has been closed. */
  readonly ended: Promise<void>;
  /** It does not begin before this has settled. */
  turn?: Promise<void>;
  readonly #closing = new AbortController();
  #end = () => {};
  #pieces?: Pieces;
  #first?: Promise<Answer>;

  constructor(private readonly source: ReadableStream<Uint8Array> | Response | Target) {
    this.ended = new Promise((resolve) => (this.#end = resolve));
  }

  async #open(): Promise<Pieces> {
    const [{ source }, { signal }] = [this, this.#closing];
    await this.turn;
    signal.throwIfAborted();
    if (source instanceof ReadableStream) return piecesOf(source);
    const response =
      source instanceof Response ? checked(source, source.url) : await retried(() => fetchFile(source, signal), signal);
    const { next, close } = piecesOf(response.body);
    return { next: () => next().catch((thrown) => Promise.reject(networkFailure(source.url, thrown))), close };
  }

  async #next(): Promise<Answer> {
    try {
      this.#pieces ??= await this.#open();
      if (this.#closing.signal.aborted) this.#pieces.close();
      const bytes: Bytes = await this.#pieces.next();
      if (bytes.length === 0) this.#end();
      return { bytes };
    } catch (thrown) {
      this.close();
      return { failure: failure('RECEIVED_ERROR_FROM_REMOTE_IO_SERVER', messageOf(thrown)) };
    }
  }

  /** Waits for the first piece, which `read` then gives. */
  async begin(): Promise<void> {
    await (this.#first = this.#next());
  }

  read(): Promise<Answer> {
    const first = this.#first;
    this.#first = undefined;
    return first ?? this.#next();
  }

  close(): void {
    this.#closing.abort();
    this.#pieces?.close();
    this.#end();
  }
}
