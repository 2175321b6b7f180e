// Files on the disk, in Node.

import { randomUUID } from 'node:crypto';
import { closeSync, fdatasyncSync, fstatSync, ftruncateSync, openSync, readSync, unlinkSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import type { Bytes } from '../protocol.js';
import type { Spool } from './arriving.js';
import { openBytes, type OpenFile } from './files.js';
import { reading, type Store, type SyncFile, writing } from './store.js';

export const fileOf = (descriptor: number): SyncFile => ({
  size: () => fstatSync(descriptor).size,
  read: reading((rest, at) => readSync(descriptor, rest, 0, rest.length, at)),
  write: writing((rest, at) => writeSync(descriptor, rest, 0, rest.length, at)),
  truncate: (size) => ftruncateSync(descriptor, size),
  flush: () => fdatasyncSync(descriptor),
});

/** It has no name, and so goes with the process, however that ends. */
function createTemporary(): number {
  const path = join(tmpdir(), `headrace-${randomUUID()}`);
  const descriptor = openSync(path, 'wx+', 0o600);
  unlinkSync(path);
  return descriptor;
}

export function openTemporary(): Store {
  const descriptor = createTemporary();
  return { files: [descriptor], close: () => closeSync(descriptor) };
}

function readRange(descriptor: number, start: number, end: number): Uint8Array {
  const bytes = Buffer.allocUnsafe(end - start);
  return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, start));
}

export function openPath(path: string): OpenFile {
  const descriptor = openSync(path, 'r');
  const status = fstatSync(descriptor);
  if (!status.isFile()) {
    closeSync(descriptor);
    throw new Error('it is not a regular file');
  }
  return {
    size: status.size,
    read: (start, end) => readRange(descriptor, start, end),
    close: () => closeSync(descriptor),
  };
}

/** Without room for a temporary file, pieces stay in memory. */
export function openSpool(): Spool {
  let [descriptor, length]: [number | undefined, number] = [undefined, 0];
  function keep(bytes: Bytes): OpenFile {
    try {
      const [file, offset] = [(descriptor ??= createTemporary()), length];
      if (writeSync(file, bytes, 0, bytes.length, offset) < bytes.length) return openBytes(bytes);
      length += bytes.length;
      return rangeOf(file, offset, bytes.length);
    } catch {
      return openBytes(bytes);
    }
  }
  return { keep, close: () => void (descriptor !== undefined && closeSync(descriptor)) };
}

function rangeOf(descriptor: number, offset: number, size: number): OpenFile {
  return { size, read: (start, end) => readRange(descriptor, offset + start, offset + end) };
}
