// The engine's worker: it starts the engine, answers the page's requests, and holds the registered files.

import init, { Database, type Embedder, failRead, finishOpen, finishRead } from 'headrace-bindings';

import { Fault } from '../clickhouse/exceptions.js';
import { failure, type FailureType, messageOf } from '../failures.js';
import type { Contents, Failure, HeaderList, PoolEvent, Request, WithId } from '../protocol.js';
import { openFile, type OpenFile } from './files.js';
import { sharedMemory, startPool } from './pool.js';
import { openRemoteQuery } from './remote.js';
import { Scheduler } from './scheduler.js';
import { correctClock, now, type Scope } from './scope.js';
import { savedFile, type Store } from './store.js';

const isFailure = (thrown: unknown): thrown is Failure =>
  typeof thrown === 'object' && thrown !== null && 'type' in thrown && 'code' in thrown;

export class Server {
  readonly #scheduler: Scheduler;
  readonly #files = new Map<number, OpenFile>();
  /** A file has the number of the request that brought it, or for `url()` and `remote()`, one counted down from here. */
  #lastUrlFile = 2 ** 32;
  #origins = new Map<string, HeaderList>();
  #database?: Database;
  #store?: Store;

  readonly #embedder: Embedder = {
    now,
    wake: (job) => this.#scheduler.wake(job),
    read: (read, file, offset, length) => void this.#read(read, this.#files.get(file), offset, offset + length),
    open: (read, url) => void this.#openUrl(read, url),
    remote: (url, sql) => {
      this.#files.set(--this.#lastUrlFile, openRemoteQuery(url, sql, this.#origins));
      return this.#lastUrlFile;
    },
    release: (file) => {
      this.#files.get(file)?.close?.();
      this.#files.delete(file);
    },
  };

  constructor(private readonly scope: Scope) {
    this.#scheduler = new Scheduler(scope, (task) => this.#guard(0, task));
  }

  receive(request: WithId<Request>): void {
    if (request.kind !== 'open') return this.#guard(request.id, () => this.#serve(request));
    this.#open(request).catch((thrown) => this.#report(request.id, thrown));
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
    if (isFailure(thrown)) return this.scope.post({ kind: 'failure', id, failure: thrown });
    this.#closeStore();
    this.scope.post({ kind: 'crash', id, message: messageOf(thrown) });
  }

  async #open({ id, wasmUrl, options, wantsProgress }: WithId<Request & { kind: 'open' }>): Promise<void> {
    const refuse = (type: FailureType, message: string) => this.#report(id, failure(type, message));
    const memory = SHARED_MEMORY_PAGES > 0 ? sharedMemory(SHARED_MEMORY_PAGES) : undefined;
    if (SHARED_MEMORY_PAGES > 0 && !memory) return refuse('MEMORY_LIMIT_EXCEEDED', 'The device refused shared memory');
    let module: WebAssembly.Module;
    try {
      const report = (loadedBytes: number) =>
        this.scope.post({ kind: 'download', id, download: { loadedBytes, totalBytes: WASM_BYTES } });
      module = await this.scope.compile(wasmUrl, wantsProgress ? report : undefined);
      await init({ module_or_path: module, memory });
    } catch (thrown) {
      const fix = "Serve the package's .wasm file at that URL, or pass assetsUrl to open()";
      return refuse('SYSTEM_ERROR', `Cannot load ${wasmUrl}: ${messageOf(thrown)}. ${fix}`);
    }
    let threads = 1;
    if (memory) {
      const start = { kind: 'pool', module, memory } as const;
      threads += await startPool(this.scope, options.threads - 1, start, (event) => this.#onPoolEvent(event));
    }
    this.#origins = new Map(options.origins);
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
      case 'watch':
        return this.#scheduler.add(id, database.nextChange(id, request.query), false);
      case 'save':
        return this.#scheduler.add(id, database.save(id), false);
      case 'restore':
        return void this.#restore(database, request);
      case 'pull':
        return this.#scheduler.resume(id);
      case 'cancel':
        return this.#scheduler.cancel(id);
      case 'load':
        return this.#withFile(id, request.contents, (size) =>
          this.#scheduler.add(id, database.load(id, size, request.loading), request.wantsProgress),
        );
      case 'file':
        if (!request.contents) {
          database.unregisterFile(request.name);
          return this.scope.post({ kind: 'done', id });
        }
        return this.#withFile(id, request.contents, (size) => {
          database.registerFile(request.name, id, size);
          this.scope.post({ kind: 'done', id });
        });
    }
  }

  async #restore(database: Database, { id, from, persist }: WithId<Request & { kind: 'restore' }>): Promise<void> {
    try {
      if (persist !== undefined) this.#store = await this.scope.openStore(persist);
    } catch (thrown) {
      return this.#report(id, failure('CANNOT_OPEN_FILE', `Cannot open the database ${persist}: ${messageOf(thrown)}`));
    }
    const [first, second] = this.#store?.files ?? [];
    this.#guard(id, () => this.#scheduler.add(id, database.restore(id, from && savedFile(from), first, second), false));
  }

  #closeStore(): void {
    this.#store?.close();
    this.#store = undefined;
  }

  /** Contents that are at hand, and paths, are used at once, so the call keeps its place. */
  #withFile(id: number, contents: Contents, use: (size: number) => void): void {
    const keep = (file: OpenFile) => {
      this.#files.set(id, file);
      use(file.size);
    };
    if (!('path' in contents)) {
      const file = openFile(contents);
      const refuse = (thrown: unknown) =>
        this.#report(id, failure('RECEIVED_ERROR_FROM_REMOTE_IO_SERVER', messageOf(thrown)));
      if (file instanceof Promise) file.then((opened) => this.#guard(id, () => keep(opened)), refuse);
      else keep(file);
      return;
    }
    let file: OpenFile | undefined;
    try {
      file = this.scope.openPath?.(contents.path);
    } catch (thrown) {
      return this.#report(id, failure('FILE_DOESNT_EXIST', `Cannot open ${contents.path}: ${messageOf(thrown)}`));
    }
    if (file) keep(file);
    else this.#report(id, failure('BAD_ARGUMENTS', 'Only Node can read a path'));
  }

  async #openUrl(read: number, url: string): Promise<void> {
    const id = --this.#lastUrlFile;
    let [size, isDenied] = [0, true];
    let problem: string | undefined;
    // The engine is asking from inside a poll.
    await Promise.resolve();
    try {
      const { origin } = new URL(url);
      const headers = this.#origins.get(origin);
      if (!headers) throw new Error(`SQL may not reach ${origin}: list it in the option allowedOrigins of open()`);
      isDenied = false;
      // A redirect could lead to an origin that is not allowed.
      const file = await openFile({ url, headers }, 'error');
      this.#files.set(id, file);
      size = file.size;
    } catch (thrown) {
      problem = messageOf(thrown);
    }
    this.#guard(0, () => finishOpen(read, id, size, problem, isDenied));
  }

  #close(id: number): void {
    this.#scheduler.cancelAll();
    this.#closeStore();
    // The pool's workers stay asleep and end with this one. If one ends by itself meanwhile, Chromium may leak both.
    this.scope.post({ kind: 'done', id });
  }

  #onPoolEvent(event: PoolEvent): void {
    if (event.kind === 'wake') this.#embedder.wake(event.job);
    if (event.kind === 'read') this.#embedder.read(event.read, event.file, event.offset, event.length);
    if (event.kind === 'release') this.#embedder.release(event.file);
    if (event.kind === 'crash') this.#report(0, event.message);
  }

  async #read(read: number, file: OpenFile | undefined, start: number, end: number): Promise<void> {
    let bytes: Uint8Array | undefined;
    let problem = 'it is no longer registered';
    try {
      // The engine may be asking from inside a poll, so even bytes that are at hand wait for it to return.
      bytes = await file?.read(start, end);
    } catch (thrown) {
      if (thrown instanceof Fault) return this.#guard(0, () => failRead(read, thrown.failure.code, thrown.message));
      problem = messageOf(thrown);
    }
    this.#guard(0, () => finishRead(read, bytes, bytes ? undefined : problem));
  }
}
