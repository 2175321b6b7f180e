// The pool's workers. Each shares the engine's memory, and leaves Rust only to link a module.

import { type Embedder, initSync, recallPool, runPoolWorker } from 'headrace-bindings';

import { messageOf } from '../failures.js';
import type { PoolEvent, PoolLink, PoolStart } from '../protocol.js';
import { diskCall } from './disk.js';
import { Keeper } from './keeper.js';
import { link } from './modules.js';
import { now, type Scope } from './scope.js';

const STACK_BYTES = 2 << 20;
const START_TIMEOUT_MS = 20_000;

/** Runs in a pool worker. Gives what takes its messages, the first one too. */
export function poolWorker(scope: Scope): (message: PoolStart | PoolLink) => void {
  let core: WebAssembly.Exports;
  let embedder: Embedder;
  let linkedFiles = 0;
  function start({ module, memory, mailbox }: PoolStart): void {
    core = initSync({ module, memory, thread_stack_size: STACK_BYTES });
    embedder = {
      now,
      disk: diskCall(Object.assign(new Keeper(scope), { memory }), mailbox),
      wake: (job, session) => scope.post({ kind: 'wake', job, session }),
      read: (read, file, offset, length) => scope.post({ kind: 'read', read, file, offset, length }),
      abandon: (read) => scope.post({ kind: 'abandon', read }),
      release: (file) => scope.post({ kind: 'release', file }),
    };
  }
  return (message) => {
    try {
      if (message.kind === 'pool') start(message);
      else {
        link(message.module, core);
        linkedFiles++;
      }
      scope.post({ kind: 'ready' });
      runPoolWorker(embedder, linkedFiles);
    } catch (thrown) {
      scope.post({ kind: 'crash', message: messageOf(thrown) });
    }
  };
}

/** Resolves when the worker has linked the file. */
type WorkerLinker = (module: WebAssembly.Module) => Promise<void>;

function startPoolWorker(scope: Scope, start: PoolStart, onEvent: (event: PoolEvent) => void) {
  return new Promise<WorkerLinker | undefined>((resolve) => {
    const worker = scope.startSibling<PoolStart | PoolLink, PoolEvent>();
    const linking: (() => void)[] = [];
    const linker: WorkerLinker = (module) =>
      new Promise((onLinked) => {
        linking.push(onLinked);
        worker.post({ kind: 'link', module });
      });
    let isReady = false;
    const receive = (event: PoolEvent) => {
      if (isReady) return event.kind === 'ready' ? linking.shift()?.() : onEvent(event);
      clearTimeout(timer);
      isReady = event.kind === 'ready';
      if (!isReady) worker.terminate();
      resolve(isReady ? linker : undefined);
    };
    const timer = setTimeout(() => receive({ kind: 'crash', message: 'It did not start' }), START_TIMEOUT_MS);
    worker.listen(receive, (message) => receive({ kind: 'crash', message }));
    worker.post(start);
  }).catch(() => undefined);
}

/** Runs in the engine's worker. Gives the workers that started: the engine does without the others. */
export async function startPool(scope: Scope, size: number, start: PoolStart, onEvent: (event: PoolEvent) => void) {
  const started = await Promise.all(Array.from({ length: size }, () => startPoolWorker(scope, start, onEvent)));
  return started.filter((worker) => worker !== undefined);
}

export async function linkInPool(workers: WorkerLinker[], module: WebAssembly.Module): Promise<void> {
  recallPool();
  await Promise.all(workers.map((linker) => linker(module)));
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
