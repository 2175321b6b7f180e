// The entry of a worker in Node.

import { readFile } from 'node:fs/promises';
import { parentPort } from 'node:worker_threads';

import { startWorker } from '../node-worker.js';
import { main } from './main.js';

main({
  post: (message, transfer) => parentPort?.postMessage(message, transfer),
  listen: (onMessage) => parentPort?.on('message', onMessage),
  defer: setImmediate,
  compile: async (url) => WebAssembly.compile(await readFile(new URL(url))),
  startSibling: () => startWorker(new URL(import.meta.url)),
});
