// A worker's first message tells it whether it is the engine's, one of the pool's, or the one that keeps files.

import { keepFiles } from './disk.js';
import { joinPool } from './pool.js';
import type { Scope } from './scope.js';
import { Server } from './server.js';

export function main(scope: Scope): void {
  const server = new Server(scope);
  scope.listen((message) => {
    if (message.kind === 'pool') void joinPool(scope, message);
    else if (message.kind === 'disk') void keepFiles(scope, message);
    else if (message.kind !== 'files') server.receive(message);
  });
}
