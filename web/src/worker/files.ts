// Reading ranges of a Blob or of bytes.

import type { Bytes } from '../protocol.js';
import { joined } from '../values/bytes.js';

export interface OpenFile {
  /** `Infinity` for a stream. */
  size: number;
  /** Of a stream. */
  arrivedBytes?: number;
  /** Whether `read` takes a signal. */
  isCancellable?: boolean;
  read(start: number, end: number, signal?: AbortSignal): Uint8Array | Promise<Uint8Array>;
  close?(): void;
}

const BLOCK_BYTES = 1 << 20;
const MOST_BLOCKS = 32;

export const openBlob = (blob: Blob): OpenFile => ({
  size: blob.size,
  read: async (start, end) => new Uint8Array(await blob.slice(start, end).arrayBuffer()),
});

export const openBytes = (bytes: Bytes): OpenFile => ({
  size: bytes.length,
  read: (start, end) => bytes.subarray(start, end),
});

/** For many small files in one Blob: each read of a Blob costs about as much as a megabyte does. */
export function withBlockCache(file: OpenFile): OpenFile {
  const blocks = new Map<number, Promise<Uint8Array | undefined>>();
  function blockAt(start: number): Promise<Uint8Array | undefined> | undefined {
    if (!blocks.has(start) && start < file.size) {
      // The fault may lie with another of the block's files.
      const block = Promise.resolve(file.read(start, Math.min(start + BLOCK_BYTES, file.size))).catch(() => undefined);
      blocks.set(start, block);
      if (blocks.size > MOST_BLOCKS) blocks.delete([...blocks.keys()][0]);
    }
    return blocks.get(start);
  }
  async function read(start: number, end: number): Promise<Uint8Array> {
    const first = start - (start % BLOCK_BYTES);
    if (end - start >= BLOCK_BYTES) return file.read(start, end);
    // The next block is read while the engine works on this one.
    const [current, next] = [blockAt(first), blockAt(first + BLOCK_BYTES)];
    const head = (await current)?.subarray(start - first, end - first);
    if (head?.length === end - start) return head;
    const tail = (await next)?.subarray(0, end - first - BLOCK_BYTES);
    return head && tail ? joined([head, tail]) : file.read(start, end);
  }
  return { size: file.size, read, close: () => file.close?.() };
}
