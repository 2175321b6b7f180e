// Sends calls to the engine's worker, and hands each reply to its call.

import { failure } from '../failures.js';
import type {
  Borrowing,
  Done,
  Lent,
  DownloadProgress,
  Output,
  Progress,
  Reply,
  Request,
  WithId,
  WorkerHandle,
} from '../protocol.js';
import { clientError, HeadraceError } from './error.js';
import type { Loan } from './lending.js';

export type EngineWorker = WorkerHandle<WithId<Request>, WithId<Reply>>;

export interface Watchers {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  onDownload?: (progress: DownloadProgress) => void;
}

/** A call under way. It has one reply, or for a stream one after each `pull`. */
export class Call<Answer extends Output | Done> {
  #waiting?: { resolve(answer: Answer): void; reject(reason: unknown): void };
  #unread?: Answer;
  #failure?: { reason: unknown };
  readonly #onAbort = () => this.cancel(this.watchers.signal?.reason);

  constructor(
    private readonly connection: Connection,
    readonly id: number,
    private readonly watchers: Watchers,
    private readonly sql?: string,
  ) {
    watchers.signal?.addEventListener('abort', this.#onAbort);
  }

  get isAwaited(): boolean {
    return this.#waiting !== undefined;
  }

  async next(): Promise<Answer> {
    if (this.#failure) throw this.#failure.reason;
    const unread = this.#unread;
    this.#unread = undefined;
    if (unread) return unread;
    return new Promise((resolve, reject) => {
      this.#waiting = { resolve, reject };
      this.connection.updateKeepAlive();
    });
  }

  pull(): void {
    this.connection.post({ kind: 'pull', id: this.id });
  }

  cancel(reason?: unknown): void {
    if (this.connection.has(this)) this.connection.post({ kind: 'cancel', id: this.id });
    this.fail(reason);
  }

  fail(reason: unknown): void {
    this.#failure ??= { reason };
    this.#waiting?.reject(reason);
    this.#waiting = undefined;
    this.#end();
  }

  receive(reply: Exclude<Reply, { kind: 'crash' } | Borrowing>): void {
    if (reply.kind === 'failure') return this.fail(new HeadraceError(reply.failure, this.sql));
    try {
      if (reply.kind === 'download') return this.watchers.onDownload?.(reply.download);
      if (reply.kind !== 'done') this.watchers.onProgress?.(reply.progress);
    } catch (thrown) {
      return this.cancel(thrown);
    }
    if (reply.kind === 'progress') return;
    if (this.#waiting) this.#waiting.resolve(reply as Answer);
    else this.#unread = reply as Answer;
    this.#waiting = undefined;
    if (reply.kind === 'done' || reply.isDone) this.#end();
    else this.connection.updateKeepAlive();
  }

  #end(): void {
    this.watchers.signal?.removeEventListener('abort', this.#onAbort);
    this.connection.forget(this);
  }
}

export class Connection {
  readonly #calls = new Map<number, Call<Output | Done>>();
  readonly #loans = new Map<number, Loan>();
  #nextId = 1;
  /** Why no more calls are taken. */
  #ending?: HeadraceError;
  /** Called when it ends, with the reason. */
  onEnd?: (reason: HeadraceError) => void;

  constructor(private readonly worker: EngineWorker) {
    worker.listen(
      (reply) => {
        if (reply.kind === 'ask') void this.#answer(reply);
        else if (reply.kind === 'return') this.endLoan(reply.lent);
        else if (reply.kind !== 'crash') this.#calls.get(reply.id)?.receive(reply);
        else this.terminate(clientError('LOGICAL_ERROR', `The engine has stopped: ${reply.message}`));
      },
      (message) => this.terminate(clientError('SYSTEM_ERROR', message)),
    );
  }

  start<Answer extends Output | Done>(request: Request, watchers: Watchers = {}, transfer?: ArrayBuffer[]) {
    if (this.#ending) throw this.#ending;
    if (watchers.signal?.aborted) throw watchers.signal.reason;
    const id = this.#nextId++;
    this.post({ ...request, id }, transfer);
    const call = new Call<Answer>(this, id, watchers, request.kind === 'query' ? request.query.sql : undefined);
    this.#calls.set(id, call);
    return call;
  }

  post(request: WithId<Request>, transfer?: ArrayBuffer[]): void {
    this.worker.post(request, transfer);
  }

  lend(loan: Loan): Lent {
    this.#loans.set(this.#nextId, loan);
    return { lent: this.#nextId++, size: loan.size };
  }

  endLoan(lent: number): void {
    this.#loans.get(lent)?.close();
    this.#loans.delete(lent);
  }

  async #answer({ id, lent, start, end }: WithId<Borrowing & { kind: 'ask' }>): Promise<void> {
    const read = await this.#loans.get(lent)?.read(start, end);
    // A stream that was closed must not seem to have ended.
    const answer = read && this.#loans.has(lent) ? read : { failure: failure('ABORTED', 'The source has been closed') };
    if (!this.#ending) this.post({ kind: 'answer', id, answer }, 'bytes' in answer ? [answer.bytes.buffer] : []);
  }

  has(call: { id: number }): boolean {
    return this.#calls.has(call.id);
  }

  forget(call: { id: number }): void {
    this.#calls.delete(call.id);
    this.updateKeepAlive();
  }

  /** An idle database, or a stream that nobody reads, does not keep Node running. */
  updateKeepAlive(): void {
    for (const call of this.#calls.values()) if (call.isAwaited) return this.worker.keepAlive(true);
    this.worker.keepAlive(false);
  }

  async close(): Promise<void> {
    if (this.#ending) return;
    const closed = clientError('ABORTED', 'The database is closed');
    for (const call of this.#calls.values()) call.fail(closed);
    const closing = this.start<Done>({ kind: 'close' });
    this.#ending = closed;
    // A worker that fails now has nothing left to lose.
    await closing.next().catch(() => {});
    this.terminate(closed);
  }

  terminate(reason: HeadraceError): void {
    this.#ending ??= reason;
    for (const call of this.#calls.values()) call.fail(reason);
    for (const lent of this.#loans.keys()) this.endLoan(lent);
    this.worker.terminate();
    this.onEnd?.(this.#ending);
  }
}
