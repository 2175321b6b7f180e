// Stands where the engine's worker would, and answers the same requests from a ClickHouse server.

import type { Connection } from '../client/connection.js';
import type { Loan } from '../client/lending.js';
import {
  type Answer,
  type Bytes,
  emptyOutput,
  type Lent,
  type Output,
  type Progress,
  type Query,
  type Reply,
  type Request,
  type WithId,
  type WorkerHandle,
} from '../protocol.js';
import { joined } from '../values/bytes.js';
import { failureOf, fault } from './exceptions.js';
import type { Endpoint } from './http.js';
import { insert } from './inserting.js';
import { onlyReads, outputsOf } from './querying.js';
import { Server } from './server.js';
import { Session } from './session.js';
import { Watches } from './watching.js';

interface Job {
  controller: AbortController;
  /** Set while a stream waits for its reader. */
  resume?: () => void;
}

type Outputs = (session: Session) => AsyncIterable<Output>;

const utf8 = new TextEncoder();

export class ServerBackend implements WorkerHandle<WithId<Request>, WithId<Reply>> {
  readonly #server: Server;
  readonly #watches: Watches;
  readonly #jobs = new Map<number, Job>();
  /** What waits for bytes of the page's sources. */
  readonly #asks = new Map<number, (answer: Answer) => void>();
  #nextAsk = 1;
  #reply: (reply: WithId<Reply>) => void = () => {};
  /** Settles when all the writes so far have ended. */
  #writes: Promise<unknown> = Promise.resolve();

  constructor(
    endpoint: Endpoint,
    settings: Map<string, string>,
    startEngine: () => Promise<Connection>,
    pollIntervalMs = 1000,
  ) {
    this.#server = new Server(endpoint, settings, startEngine);
    this.#watches = new Watches(pollIntervalMs);
  }

  listen(onMessage: (reply: WithId<Reply>) => void): void {
    this.#reply = onMessage;
  }

  post(request: WithId<Request>): void {
    const { id } = request;
    switch (request.kind) {
      case 'pull':
        return this.#jobs.get(id)?.resume?.();
      case 'cancel':
        return this.#cancel(id);
      case 'close':
        this.terminate();
        return void this.#server.close().then(() => this.#reply({ kind: 'done', id }));
      case 'answer':
        this.#asks.get(id)?.(request.answer);
        return void this.#asks.delete(id);
      case 'watch':
        return this.#watch(id, request.query);
      case 'query': {
        const { query } = request;
        if (this.#watches.isWatched(query)) return this.#start(request, false, (own) => this.#watched(own, query));
        return this.#start(request, !onlyReads(query), (session) => outputsOf(session, query));
      }
      case 'insert':
        return this.#start(request, true, async function* (session) {
          await insert(session, request.table, request.rows);
          yield emptyOutput();
        });
      case 'load': {
        const contents = request.contents.map((own) => ('lent' in own ? this.#borrow(own) : own));
        return this.#start(request, true, async function* (session) {
          yield await (await import('../server-engine.js')).loadThroughEngine(session, request.loading, contents);
        });
      }
      default:
        return this.#start(request, false, () => {
          const call = request.kind === 'file' ? 'registerFile' : request.kind;
          throw fault('NOT_IMPLEMENTED', `${call}() is not implemented against a server`);
        });
    }
  }

  /** Which tables a statement touches is not known here, so a call waits for all earlier writes. */
  #start({ id, wantsProgress }: { id: number; wantsProgress?: boolean }, isWrite: boolean, outputs: Outputs): void {
    const job: Job = { controller: new AbortController() };
    this.#jobs.set(id, job);
    const report = (progress: Progress) => this.#reply({ kind: 'progress', id, progress });
    const ended = this.#writes.then(async () => {
      const { signal } = job.controller;
      try {
        for await (const output of outputs(new Session(this.#server, signal, wantsProgress ? report : undefined))) {
          const pulled = new Promise<void>((resolve) => (job.resume = resolve));
          signal.throwIfAborted();
          this.#reply({ ...output, id });
          if (!output.isDone) await pulled;
        }
      } catch (thrown) {
        this.#reply({ kind: 'failure', id, failure: failureOf(thrown) });
      }
      this.#cancel(id);
      if (isWrite) this.#watches.noteWrite();
    });
    if (isWrite) this.#writes = ended;
  }

  /** A run of a watched query. `note` gets what tells its answer from another. */
  async *#watched(
    session: Session,
    query: Query,
    note = (answer: Bytes) => this.#watches.noteRun(query, answer),
  ): AsyncGenerator<Output, void> {
    try {
      if (!onlyReads(query)) throw fault('READONLY', 'Nothing can be changed here: the query is watched');
      const settings = query.settings.filter(([name]) => name !== 'readonly' && name !== 'read_uncommitted');
      for await (const output of outputsOf(session, { ...query, settings })) {
        note(joined([utf8.encode(JSON.stringify(output.schema)), ...output.buffers]));
        yield output;
      }
    } catch (thrown) {
      note(utf8.encode(failureOf(thrown).type));
      throw thrown;
    }
  }

  #watch(id: number, query: Query): void {
    const controller = new AbortController();
    this.#jobs.set(id, { controller });
    const ask = () =>
      new Promise<Bytes>((resolve) => {
        const run = this.#watched(new Session(this.#server, controller.signal), query, resolve);
        run.next().catch(() => {});
      });
    void this.#watches.nextChange(query, ask, controller.signal).then(() => {
      if (this.#jobs.delete(id)) this.#reply({ ...emptyOutput(), id });
    });
  }

  #borrow({ lent, size }: Lent): Loan {
    const read = (start: number, end: number) =>
      new Promise<Answer>((resolve) => {
        this.#asks.set(this.#nextAsk, resolve);
        this.#reply({ kind: 'ask', id: this.#nextAsk++, lent, start, end });
      });
    return { size, read, close: () => this.#reply({ kind: 'return', id: 0, lent }) };
  }

  #cancel(id: number): void {
    const job = this.#jobs.get(id);
    this.#jobs.delete(id);
    job?.controller.abort();
    job?.resume?.();
  }

  keepAlive(): void {}

  terminate(): void {
    for (const id of this.#jobs.keys()) this.#cancel(id);
  }
}
