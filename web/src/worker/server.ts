// The engine's worker: it starts the engine, answers the page's requests, and holds the registered files.

import init, { Database, type Embedder, finishRead } from 'headrace-bindings';

import { failure, type FailureType, messageOf } from '../failures.js';
import type { Bytes, EngineOptions, Failure, PoolEvent, Request, WithId } from '../protocol.js';
import { type PoolWorker, sharedMemory, startPool } from './pool.js';
import { Scheduler } from './scheduler.js';
import { correctClock, now, type Scope } from './scope.js';

const isFailure = (thrown: unknown): thrown is Failure =>
  typeof thrown === 'object' && thrown !== null && 'type' in thrown && 'code' in thrown;

export class Server {
  readonly #scheduler: Scheduler;
  readonly #files = new Map<number, Blob | Bytes>();
  #database?: Database;
  #pool: PoolWorker[] = [];

  readonly #embedder: Embedder = {
    now,
    wake: (job) => this.#scheduler.wake(job),
    read: (read, file, offset, length) => void this.#read(read, this.#files.get(file), offset, offset + length),
    release: (file) => this.#files.delete(file),
  };

  constructor(private readonly scope: Scope) {
    this.#scheduler = new Scheduler(scope, (task) => this.#guard(0, task));
  }

  receive(request: WithId<Request>): void {
    if (request.kind !== 'open') return this.#guard(request.id, () => this.#serve(request));
    this.#open(request.id, request.wasmUrl, request.options).catch((thrown) => this.#report(request.id, thrown));
  }

  #guard(id: number, task: () => void): void {
    try {
      task();
    } catch (thrown) {
      this.#report(id, thrown);
    }
  }

  /** Anything but a failure is a trap. That unwinds nothing, so locks may still be held and the engine is lost. */
  #report(id: number, thrown: unknown): void {
    if (isFailure(thrown)) this.scope.post({ kind: 'failure', id, failure: thrown });
    else this.scope.post({ kind: 'crash', id, message: messageOf(thrown) });
  }

  async #open(id: number, wasmUrl: string, options: EngineOptions): Promise<void> {
    const refuse = (type: FailureType, message: string) => this.#report(id, failure(type, message));
    const memory = SHARED_MEMORY_PAGES > 0 ? sharedMemory(SHARED_MEMORY_PAGES) : undefined;
    if (SHARED_MEMORY_PAGES > 0 && !memory) return refuse('MEMORY_LIMIT_EXCEEDED', 'The device refused shared memory');
    let module: WebAssembly.Module;
    try {
      module = await this.scope.compile(wasmUrl);
      await init({ module_or_path: module, memory });
    } catch (thrown) {
      const fix = "Serve the package's .wasm file at that URL, or pass assetsUrl to open()";
      return refuse('SYSTEM_ERROR', `Cannot load ${wasmUrl}: ${messageOf(thrown)}. ${fix}`);
    }
    if (memory) {
      const start = { kind: 'pool', module, memory } as const;
      this.#pool = await startPool(this.scope, options.threads - 1, start, (event) => this.#onPoolEvent(event));
    }
    const threads = this.#pool.length + 1;
    this.#database = new Database(this.#embedder, { ...options, threads });
    this.scope.post({ kind: 'done', id, threads });
  }

  #serve(request: WithId<Request>): void {
    const [{ id }, database] = [request, this.#database];
    if (request.kind === 'close') return this.#close(id);
    if (!database) throw new Error('A request came before the engine had started');
    correctClock();
    switch (request.kind) {
      case 'query':
        return this.#scheduler.add(id, database.query(id, request.query), request.wantsProgress);
      case 'insert':
        return this.#scheduler.add(id, database.insert(id, request.table, request.rows), false);
      case 'pull':
        return this.#scheduler.resume(id);
      case 'cancel':
        return this.#scheduler.cancel(id);
      case 'file': {
        const { name, contents } = request;
        if (contents) {
          this.#files.set(id, contents);
          database.registerFile(name, id, contents instanceof Blob ? contents.size : contents.length);
        } else {
          database.unregisterFile(name);
        }
        return this.scope.post({ kind: 'done', id });
      }
    }
  }

  #close(id: number): void {
    this.#scheduler.cancelAll();
    this.#database?.shutDown();
    for (const worker of this.#pool) worker.terminate();
    this.scope.post({ kind: 'done', id });
  }

  #onPoolEvent(event: PoolEvent): void {
    if (event.kind === 'wake') this.#embedder.wake(event.job);
    if (event.kind === 'read') this.#embedder.read(event.read, event.file, event.offset, event.length);
    if (event.kind === 'release') this.#embedder.release(event.file);
    if (event.kind === 'crash') this.#report(0, event.message);
  }

  async #read(read: number, contents: Blob | Bytes | undefined, start: number, end: number): Promise<void> {
    let bytes: Uint8Array | undefined;
    let problem = 'it is no longer registered';
    try {
      // The engine may be asking from inside a poll, so even bytes that are at hand wait for it to return.
      const isBlob = contents instanceof Blob;
      const buffer = await (isBlob ? contents.slice(start, end).arrayBuffer() : undefined);
      bytes = isBlob ? buffer && new Uint8Array(buffer) : contents?.subarray(start, end);
    } catch (thrown) {
      problem = messageOf(thrown);
    }
    this.#guard(0, () => finishRead(read, bytes, bytes ? undefined : problem));
  }
}
