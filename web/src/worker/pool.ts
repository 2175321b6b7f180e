// The pool's workers. Each shares the engine's memory, and stays inside Rust until the database is closed.

import init, { runPoolWorker } from 'headrace-bindings';

import { messageOf } from '../failures.js';
import type { PoolEvent, PoolStart } from '../protocol.js';
import { diskCall } from './disk.js';
import { Keeper } from './keeper.js';
import { now, type Scope } from './scope.js';

const STACK_BYTES = 2 << 20;
const START_TIMEOUT_MS = 20_000;

/** Runs in a pool worker. */
export async function joinPool(scope: Scope, { module, memory, mailbox }: PoolStart): Promise<void> {
  try {
    await init({ module_or_path: module, memory, thread_stack_size: STACK_BYTES });
    scope.post({ kind: 'ready' });
    runPoolWorker({
      now,
      disk: diskCall(Object.assign(new Keeper(scope), { memory }), mailbox),
      wake: (job, session) => scope.post({ kind: 'wake', job, session }),
      read: (read, file, offset, length) => scope.post({ kind: 'read', read, file, offset, length }),
      abandon: (read) => scope.post({ kind: 'abandon', read }),
      release: (file) => scope.post({ kind: 'release', file }),
    });
  } catch (thrown) {
    scope.post({ kind: 'crash', message: messageOf(thrown) });
  }
}

function startPoolWorker(scope: Scope, start: PoolStart, onEvent: (event: PoolEvent) => void) {
  return new Promise<boolean>((resolve) => {
    const worker = scope.startSibling<PoolStart, PoolEvent>();
    let isReady = false;
    const receive = (event: PoolEvent) => {
      if (isReady) return onEvent(event);
      clearTimeout(timer);
      isReady = event.kind === 'ready';
      if (!isReady) worker.terminate();
      resolve(isReady);
    };
    const timer = setTimeout(() => receive({ kind: 'crash', message: 'It did not start' }), START_TIMEOUT_MS);
    worker.listen(receive, (message) => receive({ kind: 'crash', message }));
    worker.post(start);
  }).catch(() => false);
}

/** Runs in the engine's worker. Tells how many workers started: the engine does without the others. */
export async function startPool(scope: Scope, size: number, start: PoolStart, onEvent: (event: PoolEvent) => void) {
  const started = await Promise.all(Array.from({ length: size }, () => startPoolWorker(scope, start, onEvent)));
  return started.filter(Boolean).length;
}

/** Shared memory reserves its maximum at once, and phones refuse a large one. */
export function sharedMemory(initial: number): WebAssembly.Memory | undefined {
  for (let maximum = 65_536; maximum >= 4096; maximum /= 2) {
    try {
      return new WebAssembly.Memory({ initial, maximum, shared: true });
    } catch {
      continue;
    }
  }
  return undefined;
}
