// The engine's worker: it starts the engine and answers the page's requests.

import init, { Database, type Embedder, stopUsingFiles } from 'headrace-bindings';

import { Fault } from '../clickhouse/exceptions.js';
import { failure, type FailureType, messageOf } from '../failures.js';
import type { Failure, PoolEvent, Request, WithId } from '../protocol.js';
import { Disk, diskCall } from './disk.js';
import { openBlob, type OpenFile } from './files.js';
import { OpenFiles } from './open-files.js';
import { sharedMemory, startPool } from './pool.js';
import { openRanges } from './ranges.js';
import { Scheduler } from './scheduler.js';
import { correctClock, now, type Scope } from './scope.js';

const isFailure = (thrown: unknown): thrown is Failure =>
  typeof thrown === 'object' && thrown !== null && 'type' in thrown && 'code' in thrown;

export class Server {
  readonly #scheduler: Scheduler;
  readonly #files: OpenFiles;
  #database?: Database;
  #disk?: Disk;

  readonly #embedder: Omit<Embedder, 'disk'> = {
    now,
    wake: (job) => this.#scheduler.wake(job),
    read: (read, file, offset, length) => void this.#files.read(read, file, offset, offset + length),
    abandon: (read) => this.#files.abandon(read),
    open: (read, url) => void this.#files.openUrl(read, url),
    remote: (url, sql) => this.#files.openRemoteQuery(url, sql),
    release: (file) => this.#files.release(file),
  };

  constructor(private readonly scope: Scope) {
    this.#scheduler = new Scheduler(scope, (task) => this.#guard(0, task));
    this.#files = new OpenFiles(scope, (task) => this.#guard(0, task));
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
    if (thrown instanceof Fault) thrown = thrown.failure;
    if (isFailure(thrown)) return this.scope.post({ kind: 'failure', id, failure: thrown });
    void this.#closeFiles().then(() => this.scope.post({ kind: 'crash', id, message: messageOf(thrown) }));
  }

  async #open({ id, wasmUrl, options, wantsProgress }: WithId<Request & { kind: 'open' }>): Promise<void> {
    const refuse = (type: FailureType, message: string) => this.#report(id, failure(type, message));
    const memory = SHARED_MEMORY_PAGES > 0 ? sharedMemory(SHARED_MEMORY_PAGES) : undefined;
    if (SHARED_MEMORY_PAGES > 0 && !memory) return refuse('MEMORY_LIMIT_EXCEEDED', 'The device refused shared memory');
    const disk = (this.#disk = new Disk(this.scope, memory));
    // It opens while the engine compiles. Without one, queries stay in memory.
    const temporary = disk.open({ open: 'temporary' }).catch(() => []);
    let module: WebAssembly.Module;
    try {
      const report = (loadedBytes: number) =>
        this.scope.post({ kind: 'download', id, download: { loadedBytes, totalBytes: WASM_BYTES } });
      module = await this.scope.compile(wasmUrl, wantsProgress ? report : undefined);
      disk.own.memory = (await init({ module_or_path: module, memory })).memory;
    } catch (thrown) {
      const fix = "Serve the package's .wasm file at that URL, or pass assetsUrl to open()";
      return refuse('SYSTEM_ERROR', `Cannot load ${wasmUrl}: ${messageOf(thrown)}. ${fix}`);
    }
    let threads = 1;
    if (memory) {
      const start = { kind: 'pool', module, memory, mailbox: disk.mailbox! } as const;
      threads += await startPool(this.scope, options.threads - 1, start, (event) => this.#onPoolEvent(event));
    }
    this.#files.origins = new Map(options.origins);
    const embedder = { ...this.#embedder, disk: diskCall(disk.own, disk.mailbox) };
    const [temporaryFile] = await temporary;
    this.#database = new Database(embedder, { ...options, threads, temporaryFile });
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
        return this.#load(database, request);
      case 'file':
        return this.#register(database, request);
      case 'answer':
        return this.#files.receiveAnswer(id, request.answer);
    }
  }

  async #restore(database: Database, { id, from, persist }: WithId<Request & { kind: 'restore' }>): Promise<void> {
    try {
      const [saved] = from ? await this.#disk!.open({ open: 'saved', bytes: from }) : [];
      const store = Int32Array.from(persist ? await this.#disk!.open({ open: 'store', name: persist }) : []);
      this.#guard(id, () => this.#scheduler.add(id, database.restore(id, saved, store), false));
    } catch (thrown) {
      this.#report(id, failure('CANNOT_OPEN_FILE', `Cannot open the database ${persist}: ${messageOf(thrown)}`));
    }
  }

  async #closeFiles(): Promise<void> {
    if (this.#database) stopUsingFiles();
    await this.#disk?.close();
  }

  #load(database: Database, { id, contents, loading, wantsProgress }: WithId<Request & { kind: 'load' }>): void {
    const files: OpenFile[] = [];
    const shared = new Set(loading.files.filter((file) => file.range).map((file) => file.contents));
    try {
      for (const [index, source] of contents.entries()) {
        files.push(this.#files.open(source, { isInList: loading.files.length > 1, isShared: shared.has(index) }));
      }
    } catch (thrown) {
      files.forEach((file) => file.close?.());
      throw thrown;
    }
    const job = database.load(
      id,
      files.map((file) => [this.#files.add(file), file.size]),
      loading,
    );
    const streams = files.filter((file) => file.arrivedBytes !== undefined);
    const arrivedBytes = () => streams.reduce((sum, stream) => sum + (stream.arrivedBytes ?? 0), 0);
    this.#scheduler.add(id, job, wantsProgress, streams.length > 0 ? arrivedBytes : undefined);
  }

  #register(database: Database, { id, name, contents }: WithId<Request & { kind: 'file' }>): void {
    const finish = (file?: OpenFile) => {
      if (file) database.registerFile(name, this.#files.add(file), file.size);
      else database.unregisterFile(name);
      this.scope.post({ kind: 'done', id });
    };
    if (!contents || !('url' in contents)) return finish(contents && this.#files.open(contents));
    openRanges(contents, async (response) => openBlob(await response.blob())).then(
      (file) => this.#guard(id, () => finish(file)),
      (thrown) => this.#report(id, failure('RECEIVED_ERROR_FROM_REMOTE_IO_SERVER', messageOf(thrown))),
    );
  }

  #close(id: number): void {
    this.#scheduler.cancelAll();
    // The pool's workers stay asleep and end with this one. If one ends by itself meanwhile, Chromium may leak both.
    void this.#closeFiles().then(() => this.scope.post({ kind: 'done', id }));
  }

  #onPoolEvent(event: PoolEvent): void {
    if (event.kind === 'wake') this.#embedder.wake(event.job);
    if (event.kind === 'read') this.#embedder.read(event.read, event.file, event.offset, event.length);
    if (event.kind === 'abandon') this.#embedder.abandon(event.read);
    if (event.kind === 'release') this.#embedder.release(event.file);
    if (event.kind === 'crash') this.#report(0, event.message);
  }
}
