// Files on the disk, in Node.

import { randomUUID } from 'node:crypto';
import { closeSync, fstatSync, openSync, readSync, unlinkSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import type { Bytes } from '../protocol.js';
import type { Spool } from './arriving.js';
import { openBytes, type OpenFile } from './files.js';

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

/** A temporary file, which has no name and so goes with the process. Without room for one, pieces stay in memory. */
export function openSpool(): Spool {
  let [descriptor, length]: [number | undefined, number] = [undefined, 0];
  function create(): number {
    const path = join(tmpdir(), `headrace-${randomUUID()}`);
    const created = openSync(path, 'wx+', 0o600);
    unlinkSync(path);
    return created;
  }
  function keep(bytes: Bytes): OpenFile {
    try {
      const [file, offset] = [(descriptor ??= create()), length];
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
