// The entry of a worker in Node.

import { readFile } from 'node:fs/promises';
import { parentPort } from 'node:worker_threads';

import { startWorker } from '../node-worker.js';
import { openFolderStore } from './folder.js';
import { main } from './main.js';
import { fileOf, openPath, openSpool, openTemporary } from './node-files.js';

main({
  openPath,
  openSpool,
  openStore: openFolderStore,
  openTemporary,
  fileOf,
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
