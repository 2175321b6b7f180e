// A stream as pieces that are large enough to be worth a message, but are not held back for long.

import type { Bytes } from './protocol.js';
import { joined } from './values/bytes.js';

const PIECE_BYTES = 1 << 20;
const LONGEST_WAIT_MS = 10;

export interface Pieces {
  /** It is empty only at the end. Calls must not overlap. */
  next(this: void): Promise<Bytes>;
  close(this: void): void;
}

export function piecesOf(stream: ReadableStream<Uint8Array> | null): Pieces {
  const reader = (stream ?? new Blob().stream()).getReader();
  let pending: ReturnType<typeof reader.read> | undefined;
  async function next(): Promise<Bytes> {
    const chunks: Uint8Array[] = [];
    let timer: ReturnType<typeof setTimeout> | undefined;
    let timeout: Promise<undefined> | undefined;
    try {
      for (let length = 0; length < PIECE_BYTES;) {
        pending ??= reader.read();
        const result = await (timeout ? Promise.race([pending, timeout]) : pending);
        if (!result || result.done) break;
        pending = undefined;
        if (!ArrayBuffer.isView(result.value)) throw new Error('The stream must give bytes, as Uint8Arrays');
        chunks.push(new Uint8Array(result.value.buffer, result.value.byteOffset, result.value.byteLength));
        length += result.value.byteLength;
        if (length > 0)
          timeout ??= new Promise((resolve) => (timer = setTimeout(() => resolve(undefined), LONGEST_WAIT_MS)));
      }
    } finally {
      clearTimeout(timer);
    }
    return joined(chunks);
  }
  return { next, close: () => void reader.cancel().catch(() => {}) };
}
