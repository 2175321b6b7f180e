// Answers the requests of one `db`.

import type { Database } from 'headrace-bindings';

import { failure, messageOf } from '../failures.js';
import type { Request, WithId } from '../protocol.js';
import { Borrower } from './borrower.js';
import type { Disk } from './disk.js';
import { openBlob, type OpenFile } from './files.js';
import type { Modules } from './modules.js';
import type { OpenFiles, Origins } from './open-files.js';
import { openRanges } from './ranges.js';
import { Scheduler } from './scheduler.js';
import { correctClock, type Post, type Scope } from './scope.js';

/** What the sessions of an engine have in common. */
export interface Common {
  scope: Scope;
  files: OpenFiles;
  disk: Disk;
  modules: Modules;
  /** Runs a task that enters the engine, and answers this call if it fails. */
  guard(this: void, task: () => void, id?: number, post?: Post): void;
}

export interface Caller {
  post: Post;
  origins: Origins;
  /** Whether it may go on in another engine. */
  isResumable?: boolean;
  onEnd?(): void;
}

export class Session {
  readonly scheduler: Scheduler;
  readonly #borrower: Borrower;
  #isEnded = false;
  #hasQueried = false;

  readonly #post: Post = (reply, transfer) => {
    if (this.#isEnded) return;
    const isLast = reply.kind === 'output' ? reply.isDone : reply.kind === 'failure';
    if (reply.kind === 'output' && this.#hasQueried) this.common.modules.loadRestSoon();
    this.caller.post({ ...reply, state: isLast ? this.#stateChangedBy(reply.id) : undefined }, transfer);
  };

  constructor(
    readonly database: Database,
    private readonly common: Common,
    readonly caller: Caller,
  ) {
    this.scheduler = new Scheduler(common.scope, this.#post, (task) => common.guard(task));
    this.#borrower = new Borrower(this.#post);
  }

  receive(request: WithId<Request>): void {
    this.#guard(request.id, () => this.#serve(request));
  }

  /** Nothing of it commits after this. */
  end(): void {
    this.#isEnded = true;
    this.scheduler.cancelAll();
    this.database.free();
    this.caller.onEnd?.();
  }

  #guard(id: number, task: () => void): void {
    if (!this.#isEnded) this.common.guard(task, id, this.#post);
  }

  #stateChangedBy(id: number) {
    return this.caller.isResumable ? this.database.stateChangedBy(id) : undefined;
  }

  #serve(request: WithId<Request>): void {
    const [{ id }, { database, scheduler }] = [request, this];
    correctClock();
    request.answered?.forEach((call) => database.forgetCall(call));
    switch (request.kind) {
      case 'query':
        this.#hasQueried = true;
        return scheduler.add(id, database.query(id, request.query), request.wantsProgress);
      case 'insert':
        return scheduler.add(id, database.insert(id, request.table, request.rows), false);
      case 'watch':
        return scheduler.add(id, database.nextChange(id, request.query), false);
      case 'save':
        return scheduler.add(id, database.save(id), false);
      case 'restore':
        return void this.#restore(request);
      case 'pull':
        return scheduler.resume(id);
      case 'cancel':
        return this.#cancel(id);
      case 'load':
        return this.#load(request);
      case 'file':
        return this.#register(request);
      case 'answer':
        return this.#borrower.receive(id, request.answer);
    }
  }

  #cancel(id: number): void {
    this.scheduler.cancel(id);
    const state = this.#stateChangedBy(id);
    if (state) this.caller.post({ kind: 'done', id, state });
  }

  async #restore({ id, from, persist }: WithId<Request & { kind: 'restore' }>): Promise<void> {
    const [{ database }, { disk }] = [this, this.common];
    try {
      const [saved] = from ? await disk.open({ open: 'saved', bytes: from }) : [];
      const store = Int32Array.from(persist ? await disk.open({ open: 'store', name: persist }) : []);
      this.#guard(id, () => this.scheduler.add(id, database.restore(id, saved, store), false));
    } catch (thrown) {
      const message = `Cannot open the database ${persist}: ${messageOf(thrown)}`;
      this.#post({ kind: 'failure', id, failure: failure('CANNOT_OPEN_FILE', message) });
    }
  }

  #load({ id, contents, loading, wantsProgress }: WithId<Request & { kind: 'load' }>): void {
    const files: OpenFile[] = [];
    const shared = new Set(loading.files.filter((file) => file.range).map((file) => file.contents));
    try {
      for (const [index, source] of contents.entries()) {
        const place = { isInList: loading.files.length > 1, isShared: shared.has(index) };
        files.push(this.common.files.open(source, this.#borrower, place));
      }
    } catch (thrown) {
      files.forEach((file) => file.close?.());
      throw thrown;
    }
    const job = this.database.load(
      id,
      files.map((file) => [this.common.files.add(file), file.size]),
      loading,
    );
    const streams = files.filter((file) => file.arrivedBytes !== undefined);
    const arrivedBytes = () => streams.reduce((sum, stream) => sum + (stream.arrivedBytes ?? 0), 0);
    this.scheduler.add(id, job, wantsProgress, streams.length > 0 ? arrivedBytes : undefined);
  }

  #register({ id, name, contents }: WithId<Request & { kind: 'file' }>): void {
    const [{ database }, { files }] = [this, this.common];
    const finish = (file?: OpenFile) => {
      if (file) database.registerFile(name, files.add(file), file.size);
      else database.unregisterFile(name);
      this.#post({ kind: 'done', id });
    };
    if (!contents || !('url' in contents)) return finish(contents && files.open(contents, this.#borrower));
    openRanges(contents, async (response) => openBlob(await response.blob())).then(
      (file) => this.#guard(id, () => finish(file)),
      (thrown) =>
        this.#post({
          kind: 'failure',
          id,
          failure: failure('RECEIVED_ERROR_FROM_REMOTE_IO_SERVER', messageOf(thrown)),
        }),
    );
  }
}
