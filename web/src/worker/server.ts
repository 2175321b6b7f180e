// The engine's worker: it starts the engine, hands requests to their sessions, and ends it.

import { Database, type Embedder, failRead, finishRead, initSync, stopUsingFiles } from 'headrace-bindings';

import { Fault } from '../clickhouse/exceptions.js';
import { failure, messageOf } from '../failures.js';
import type { Failure, OpenEngine, PoolEvent, Request, WithId } from '../protocol.js';
import { Disk, diskCall } from './disk.js';
import { link, loadFailure, Modules } from './modules.js';
import { OpenFiles, type Origins } from './open-files.js';
import { linkInPool, sharedMemory, startPool } from './pool.js';
import { now, type Post, type Scope } from './scope.js';
import type { Common } from './session.js';
import { Sessions } from './sessions.js';

const isFailure = (thrown: unknown): thrown is Failure =>
  typeof thrown === 'object' && thrown !== null && 'type' in thrown && 'code' in thrown;

export class Server {
  readonly #files: OpenFiles;
  #sessions?: Sessions;
  #disk?: Disk;
  #hasCrashed = false;

  readonly #embedder: Omit<Embedder, 'disk'> = {
    now,
    wake: (job, session) => this.#sessions?.get(session)?.scheduler.wake(job),
    read: (read, file, offset, length) => void this.#files.read(read, file, offset, offset + length),
    abandon: (read) => this.#files.abandon(read),
    open: (read, url, session) => void this.#files.openUrl(read, url, this.#originsOf(session)),
    remote: (url, sql, session) => this.#files.openRemoteQuery(url, sql, this.#originsOf(session)),
    release: (file) => this.#files.release(file),
  };

  constructor(private readonly scope: Scope) {
    this.#files = new OpenFiles(scope, this.#guard);
  }

  receive(request: WithId<Request>): void {
    if (request.kind === 'open') this.#open(request).catch((thrown) => this.#report(request.id, thrown));
    else if (request.kind === 'close' && !request.session) this.#close(request.id);
    else this.#guard(() => this.#sessions!.receive(request));
  }

  #originsOf(session: number): Origins {
    return this.#sessions?.get(session)?.caller.origins ?? new Map<string, never>();
  }

  readonly #guard: Common['guard'] = (task, id = 0, post) => {
    try {
      if (!this.#hasCrashed) task();
    } catch (thrown) {
      this.#report(id, thrown, post);
    }
  };

  /** Anything but a failure is a trap. That unwinds nothing, so locks may still be held and the engine is lost. */
  #report(id: number, thrown: unknown, post: Post = this.scope.post): void {
    if (thrown instanceof Fault) thrown = thrown.failure;
    if (isFailure(thrown)) return post({ kind: 'failure', id, failure: thrown });
    this.#hasCrashed = true;
    void this.#closeFiles().then(() => this.scope.post({ kind: 'crash', id, message: messageOf(thrown) }));
  }

  async #open(request: WithId<OpenEngine>): Promise<void> {
    const { id, wasmUrl, options, wantsProgress } = request;
    const memory = SHARED_MEMORY_PAGES > 0 ? sharedMemory(SHARED_MEMORY_PAGES) : undefined;
    if (SHARED_MEMORY_PAGES > 0 && !memory) {
      return this.#report(id, failure('MEMORY_LIMIT_EXCEEDED', 'The device refused shared memory'));
    }
    const disk = (this.#disk = new Disk(this.scope, memory));
    // It opens while the engine compiles. Without one, queries stay in memory.
    const temporary = disk.open({ open: 'temporary' }).catch(() => []);
    const report = (loadedBytes: number) =>
      this.scope.post({ kind: 'download', id, download: { loadedBytes, totalBytes: WASM_BYTES } });
    const compiling = this.scope.compile(wasmUrl, wantsProgress ? report : undefined);
    const modules = new Modules(this.scope, request);
    let module: WebAssembly.Module;
    let core: ReturnType<typeof initSync>;
    try {
      module = await compiling;
      core = initSync({ module, memory });
    } catch (thrown) {
      return this.#report(id, loadFailure(wasmUrl, thrown));
    }
    disk.own.memory = core.memory;
    const start = memory && ({ kind: 'pool', module, memory, mailbox: disk.mailbox! } as const);
    const pool = start
      ? await startPool(this.scope, options.threads - 1, start, (event) => this.#onPoolEvent(event))
      : [];
    const threads = 1 + pool.length;
    await modules.start((file) => {
      link(file, core);
      return linkInPool(pool, file);
    });
    const loadModule = (read: number, name: string) =>
      void modules.load(name).then(
        () => this.#guard(() => finishRead(read, new Uint8Array())),
        ({ code, message }: Failure) => this.#guard(() => failRead(read, code, message)),
      );
    const embedder = { ...this.#embedder, loadModule, disk: diskCall(disk.own, disk.mailbox) };
    const [temporaryFile] = await temporary;
    const database = new Database(embedder, { ...options, threads, temporaryFile });
    const common = { scope: this.scope, files: this.#files, disk, modules, guard: this.#guard };
    this.#sessions = new Sessions(database, common, new Map(options.origins));
    this.scope.post({ kind: 'done', id, threads });
  }

  async #closeFiles(): Promise<void> {
    if (this.#sessions) stopUsingFiles();
    await this.#disk?.close();
  }

  #close(id: number): void {
    this.#sessions?.endAll();
    // The pool's workers stay asleep and end with this one. If one ends by itself meanwhile, Chromium may leak both.
    void this.#closeFiles().then(() => this.scope.post({ kind: 'done', id }));
  }

  #onPoolEvent(event: PoolEvent): void {
    if (event.kind === 'wake') this.#embedder.wake(event.job, event.session);
    if (event.kind === 'read') this.#embedder.read(event.read, event.file, event.offset, event.length);
    if (event.kind === 'abandon') this.#embedder.abandon(event.read);
    if (event.kind === 'release') this.#embedder.release(event.file);
    if (event.kind === 'crash') this.#report(0, event.message);
  }
}
