// The entry of a worker in Node.

import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { parentPort } from 'node:worker_threads';

import { startWorker } from '../node-worker.js';
import type { OpenFile } from './files.js';
import { openFolderStore } from './folder.js';
import { main } from './main.js';

function openPath(path: string): OpenFile {
  const descriptor = openSync(path, 'r');
  const status = fstatSync(descriptor);
  if (!status.isFile()) {
    closeSync(descriptor);
    throw new Error('it is not a regular file');
  }
  function read(start: number, end: number): Uint8Array {
    const bytes = new Uint8Array(end - start);
    return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, start));
  }
  return { size: status.size, read, close: () => closeSync(descriptor) };
}

main({
  openPath,
  openStore: openFolderStore,
  post: (message, transfer) => parentPort?.postMessage(message, transfer),
  listen: (onMessage) => parentPort?.on('message', onMessage),
  defer: setImmediate,
  async compile(url, onLoaded) {
    const bytes = await readFile(new URL(url));
    onLoaded?.(bytes.length);
    return WebAssembly.compile(bytes);
  },
  startSibling: () => startWorker(new URL(import.meta.url)),
});
