// A worker's first message tells it whether it is the engine's or one of the pool's.

import { Server } from './server.js';
import { joinPool } from './pool.js';
import type { Scope } from './scope.js';

export function main(scope: Scope): void {
  const server = new Server(scope);
  scope.listen((message) => (message.kind === 'pool' ? void joinPool(scope, message) : server.receive(message)));
}
