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
import { onAbort } from './aborting.js';
import { clientError, HeadraceError } from './error.js';
import type { Loan } from './lending.js';
import { besideTransaction } from './transaction.js';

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
  readonly #stopListening: () => void;

  constructor(
    private readonly connection: Connection,
    /** A call that was held back gets a new one, since ids rise in the order of sending. */
    public id: number,
    private readonly watchers: Watchers,
    private readonly sql?: string,
  ) {
    this.#stopListening = onAbort(watchers.signal, () => this.cancel(watchers.signal?.reason));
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
    this.#stopListening();
    this.connection.forget(this);
  }
}

/** The way of a `db`, or of a transaction, to the engine. */
export type Channel = Pick<Connection, 'start' | 'lend' | 'endLoan' | 'close' | 'exclusively'>;

export class Connection {
  readonly #calls = new Map<number, Call<Output | Done>>();
  readonly #loans = new Map<number, Loan>();
  #nextId = 1;
  /** While one channel has the connection to itself: what the others have asked for meanwhile. */
  readonly #held = new Set<() => void>();
  #owner?: Channel;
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

  start<Answer extends Output | Done>(
    request: Request,
    watchers: Watchers = {},
    transfer?: ArrayBuffer[],
    channel?: Channel,
  ): Call<Answer> {
    if (this.#ending) throw this.#ending;
    if (watchers.signal?.aborted) throw watchers.signal.reason;
    if (channel && channel !== this.#owner) throw clientError('INVALID_TRANSACTION', 'The transaction has ended');
    const isFree = channel === this.#owner || request.kind === 'close';
    // A read must not overtake a write that is held back.
    const allowed = isFree ? request : this.#held.size === 0 && besideTransaction(request);
    const id = this.#nextId++;
    if (allowed) this.post({ ...allowed, id }, transfer);
    const call = new Call<Answer>(this, id, watchers, request.kind === 'query' ? request.query.sql : undefined);
    this.#calls.set(id, call);
    if (allowed) return call;
    this.#held.add(() => {
      if (!this.#calls.delete(id)) return;
      this.#calls.set((call.id = this.#nextId++), call);
      this.post({ ...request, id: call.id }, transfer);
    });
    return call;
  }

  /** Until the task has ended, only the calls of its channel may write. */
  async exclusively<T>(task: (channel: Channel) => Promise<T>): Promise<T> {
    const channel: Channel = {
      start: (request, watchers, transfer) => this.start(request, watchers, transfer, channel),
      lend: (loan) => this.lend(loan),
      endLoan: (lent) => this.endLoan(lent),
      close: () => this.close(),
      exclusively: () => Promise.reject(clientError('NOT_IMPLEMENTED', 'Nested transactions are not implemented')),
    };
    await new Promise((resolve) => {
      this.#held.add(() => resolve((this.#owner = channel)));
      this.#release();
    });
    try {
      return await task(channel);
    } finally {
      this.#owner = undefined;
      this.#release();
    }
  }

  #release(): void {
    for (const proceed of this.#held) {
      if (this.#owner) return;
      this.#held.delete(proceed);
      proceed();
    }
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
