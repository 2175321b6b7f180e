// A worker's first message tells it whether it is the engine's, one of the pool's, or the one that keeps files.

import { keepFiles } from './disk.js';
import { poolWorker } from './pool.js';
import type { Scope } from './scope.js';
import { Server } from './server.js';

export function main(scope: Scope): void {
  const server = new Server(scope);
  const inPool = poolWorker(scope);
  scope.listen((message) => {
    if (message.kind === 'pool' || message.kind === 'link') inPool(message);
    else if (message.kind === 'disk') void keepFiles(scope, message);
    else if (message.kind !== 'files') server.receive(message);
  });
}
