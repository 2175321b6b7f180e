// Starts a worker in Node.

import { Worker } from 'node:worker_threads';

import type { WorkerHandle } from './protocol.js';

export function startWorker<Sent, Received>(url: URL): WorkerHandle<Sent, Received> {
  // The program's own flags, such as --input-type or a loader, may not suit a worker.
  const worker = new Worker(url, { execArgv: [] });
  return {
    post: (message, transfer) => worker.postMessage(message, transfer as ArrayBuffer[]),
    listen(onMessage, onError) {
      worker.on('message', onMessage);
      worker.on('error', (error) => onError(error.message));
      worker.on('exit', (code) => onError(`A worker ended with code ${code}`));
    },
    keepAlive: (isNeeded) => (isNeeded ? worker.ref() : worker.unref()),
    terminate: () => void worker.terminate(),
  };
}
