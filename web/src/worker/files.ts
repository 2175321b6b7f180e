// Reading ranges of a Blob or of bytes.

import type { Bytes } from '../protocol.js';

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
const MOST_BLOCKS = 8;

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
  async function read(start: number, end: number): Promise<Uint8Array> {
    const first = start - (start % BLOCK_BYTES);
    if (end > first + BLOCK_BYTES) return file.read(start, end);
    if (!blocks.has(first)) {
      // The fault may lie with another of the block's files.
      const block = Promise.resolve(file.read(first, Math.min(first + BLOCK_BYTES, file.size))).catch(() => undefined);
      blocks.set(first, block);
      if (blocks.size > MOST_BLOCKS) blocks.delete([...blocks.keys()][0]);
    }
    return (await blocks.get(first))?.subarray(start - first, end - first) ?? file.read(start, end);
  }
  return { size: file.size, read, close: () => file.close?.() };
}
