// Lets every thread use the device's files. A browser's file belongs to the worker that opened it, and the engine's may
// be blocked on a lock that a pool worker holds while it reads. So with threads, one more worker keeps the files, and
// serves the others through a mailbox in shared memory.

import { messageOf } from '../failures.js';
import type { DiskReply, DiskRequest, DiskStart, WorkerHandle } from '../protocol.js';
import { type DiskCall, Keeper } from './keeper.js';
import type { Scope } from './scope.js';

const MAILBOX_BYTES = 1024;
const [LOCK, STATE] = [0, 1];
const [ANSWERED, ASKED, FAILED] = [0, 1, 2];
/** How long the keeper blocks before it looks at its messages. */
const PATIENCE_MS = 20;

const partsOf = (mailbox: SharedArrayBuffer) => ({
  flags: new Int32Array(mailbox, 0, 2),
  /** The arguments, and then the result or the length of the error. */
  numbers: new Float64Array(mailbox, 8, 5),
  error: new Uint16Array(mailbox, 48),
});

/** What one thread calls. `own` serves descriptors, and everything if there is no mailbox. */
export function diskCall(own: Keeper, mailbox?: SharedArrayBuffer): DiskCall {
  if (!mailbox) return own.perform;
  const { flags, numbers, error } = partsOf(mailbox);
  return (...request) => {
    if (request[1] >= 0) return own.perform(...request);
    while (Atomics.exchange(flags, LOCK, 1)) Atomics.wait(flags, LOCK, 1);
    try {
      numbers.set(request);
      Atomics.store(flags, STATE, ASKED);
      Atomics.notify(flags, STATE);
      while (Atomics.wait(flags, STATE, ASKED) !== 'not-equal');
      if (Atomics.exchange(flags, STATE, ANSWERED) === ANSWERED) return numbers[0];
      const [name, message] = String.fromCharCode(...error.subarray(0, numbers[0])).split('\0');
      throw Object.assign(new Error(message), { name });
    } finally {
      Atomics.store(flags, LOCK, 0);
      Atomics.notify(flags, LOCK, 1);
    }
  };
}

type AsyncAtomics = { waitAsync?(flags: Int32Array, index: number, value: number): { value: unknown } };

/** Runs in the worker that keeps the files. */
export async function keepFiles(scope: Scope, { memory, mailbox }: DiskStart): Promise<void> {
  const keeper = Object.assign(new Keeper(scope), { memory });
  scope.listen((message) => {
    if (message.kind !== 'files') return;
    const { id } = message;
    keeper.serve(message).then(
      (files) => scope.post({ id, files }),
      (thrown) => scope.post({ id, problem: messageOf(thrown) }),
    );
  });
  const { flags, numbers, error } = partsOf(mailbox);
  for (;;) {
    const state = Atomics.load(flags, STATE);
    if (state !== ASKED) await (Atomics as AsyncAtomics).waitAsync?.(flags, STATE, state).value;
    // Requests come in bursts, and blocking answers them faster than the event loop does.
    for (const end = performance.now() + PATIENCE_MS; performance.now() < end;) {
      const seen = Atomics.load(flags, STATE);
      if (seen !== ASKED) {
        Atomics.wait(flags, STATE, seen, end - performance.now());
        continue;
      }
      let outcome = ANSWERED;
      try {
        numbers[0] = keeper.perform(numbers[0], numbers[1], numbers[2], numbers[3], numbers[4]);
      } catch (thrown) {
        const text = `${(thrown as Error).name}\0${messageOf(thrown)}`.slice(0, error.length);
        error.set(text.split('').map((unit) => unit.charCodeAt(0)));
        [numbers[0], outcome] = [text.length, FAILED];
      }
      Atomics.store(flags, STATE, outcome);
      Atomics.notify(flags, STATE);
    }
    await new Promise<void>((resolve) => scope.defer(resolve));
  }
}

/** The engine worker's side: it opens and closes files, in itself or in the worker that keeps them. */
export class Disk {
  readonly own: Keeper;
  readonly mailbox?: SharedArrayBuffer;
  #worker?: WorkerHandle<DiskStart | DiskRequest, DiskReply>;
  readonly #waiting = new Map<number, (reply: DiskReply) => void>();
  #lastId = 0;
  #failure?: string;

  /** Only the build with threads has `memory` so early. */
  constructor(
    private readonly scope: Scope,
    private readonly memory?: WebAssembly.Memory,
  ) {
    this.own = new Keeper(scope);
    this.mailbox = memory && new SharedArrayBuffer(MAILBOX_BYTES);
  }

  open(request: DiskRequest): Promise<number[]> {
    const isOwn = !this.memory || (this.scope.fileOf && request.open !== 'saved');
    return isOwn ? this.own.serve(request) : this.#ask(request);
  }

  async close(): Promise<void> {
    await Promise.allSettled([this.own.serve({}), this.#worker && this.#ask({})]);
  }

  async #ask(request: DiskRequest): Promise<number[]> {
    if (this.#failure) throw new Error(this.#failure);
    if (!this.#worker) {
      this.#worker = this.scope.startSibling();
      this.#worker.listen(
        (reply) => this.#waiting.get(reply.id)?.(reply),
        (problem) => {
          this.#failure = problem;
          this.#waiting.forEach((answer, id) => answer({ id, problem }));
        },
      );
      this.#worker.post({ kind: 'disk', memory: this.memory!, mailbox: this.mailbox! });
    }
    const id = ++this.#lastId;
    const message = { ...request, kind: 'files', id };
    this.#worker.post(message, request.open === 'saved' ? [request.bytes.buffer] : []);
    const { files, problem } = await new Promise<DiskReply>((resolve) => this.#waiting.set(id, resolve));
    this.#waiting.delete(id);
    if (!files) throw new Error(problem);
    return files;
  }
}
