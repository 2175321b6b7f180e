// A stream as a file. What has arrived is kept, since the engine reads a file again when its first rows misled.

import type { Pieces } from '../pieces.js';
import type { Bytes } from '../protocol.js';
import { joined } from '../values/bytes.js';
import type { OpenFile } from './files.js';

/** Where the older pieces of a long stream are kept, outside memory if the platform allows. */
export interface Spool {
  keep(bytes: Bytes): OpenFile;
  close(): void;
}

const MOST_BYTES_IN_MEMORY = 16 << 20;

export class ArrivingFile implements OpenFile {
  readonly size = Infinity;
  arrivedBytes = 0;
  readonly #pieces: { start: number; contents: Bytes | OpenFile }[] = [];
  /** The pieces before this one are in the spool. */
  #firstInMemory = 0;
  #spool?: Spool;
  /** How far the stream is to be read. */
  #wanted = 0;
  #arrival?: Promise<void>;
  #ending?: { failure?: Error };

  /** It reads `aheadBytes` past what the engine has asked for. */
  constructor(
    private readonly source: Pieces,
    private readonly openSpool: () => Spool,
    private readonly aheadBytes: number,
  ) {
    this.#want(0);
  }

  #want(offset: number): void {
    this.#wanted = Math.max(this.#wanted, offset + this.aheadBytes);
    if (this.#arrival || this.#ending || this.arrivedBytes >= this.#wanted) return;
    this.#arrival = this.source
      .next()
      .then((bytes) => this.#add(bytes))
      .catch((failure: Error) => void (this.#ending ??= { failure }))
      .then(() => {
        this.#arrival = undefined;
        this.#want(0);
      });
  }

  #add(bytes: Bytes): void {
    if (bytes.length === 0) this.#ending ??= {};
    if (this.#ending) return;
    this.#pieces.push({ start: this.arrivedBytes, contents: bytes });
    this.arrivedBytes += bytes.length;
    while (this.arrivedBytes - (this.#pieces[this.#firstInMemory]?.start ?? Infinity) > MOST_BYTES_IN_MEMORY) {
      const piece = this.#pieces[this.#firstInMemory++];
      piece.contents = (this.#spool ??= this.openSpool()).keep(piece.contents as Bytes);
    }
  }

  /** The last piece that starts at the offset or before it. */
  #pieceAt(offset: number): number {
    let [least, most] = [0, this.#pieces.length - 1];
    while (least < most) {
      const middle = (least + most + 1) >> 1;
      if (this.#pieces[middle].start <= offset) least = middle;
      else most = middle - 1;
    }
    return least;
  }

  /** Gives as much of the range as has arrived, and nothing only at the end. */
  async read(start: number, end: number): Promise<Uint8Array> {
    this.#want(start);
    while (this.arrivedBytes <= start && this.#arrival) await this.#arrival;
    if (this.#ending?.failure) throw this.#ending.failure;
    if (this.arrivedBytes <= start) return new Uint8Array();
    const reads = this.#pieces.slice(this.#pieceAt(start), this.#pieceAt(end - 1) + 1).map(async (piece) => {
      const [from, to] = [Math.max(0, start - piece.start), end - piece.start];
      const { contents } = piece;
      return contents instanceof Uint8Array
        ? contents.subarray(from, to)
        : contents.read(from, Math.min(to, contents.size));
    });
    const parts = await Promise.all(reads);
    return parts.length === 1 ? parts[0] : joined(parts);
  }

  close(): void {
    this.#ending = { failure: new Error('it has been closed') };
    this.source.close();
    this.#spool?.close();
  }
}
