// Stands where the engine's worker would, and answers the same requests from a ClickHouse server.

import { failure, messageOf } from '../failures.js';
import { emptyOutput, type Output, type Reply, type Request, type WithId, type WorkerHandle } from '../protocol.js';
import { Fault, fault } from './exceptions.js';
import type { Endpoint } from './http.js';
import { insert } from './inserting.js';
import { outputsOf } from './querying.js';
import { Session } from './session.js';
import { isRead, statementsOf } from './statements.js';

interface Job {
  controller: AbortController;
  /** Set while a stream waits for its reader. */
  resume?: () => void;
}

export class ServerBackend implements WorkerHandle<WithId<Request>, WithId<Reply>> {
  readonly #jobs = new Map<number, Job>();
  #reply: (reply: WithId<Reply>) => void = () => {};
  /** Settles when all the writes so far have ended. */
  #writes: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly endpoint: Endpoint,
    private readonly settings: Map<string, string>,
  ) {}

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
        return queueMicrotask(() => this.#reply({ kind: 'done', id }));
      case 'query': {
        const statements = statementsOf(request.query.sql);
        return this.#start(id, !statements.every(isRead), (session) => outputsOf(session, request.query, statements));
      }
      case 'insert':
        return this.#start(id, true, async function* (session) {
          await insert(session, request.table, request.rows);
          yield emptyOutput();
        });
      default:
        return this.#start(id, false, () => {
          const call = request.kind === 'file' ? 'registerFile' : request.kind;
          throw fault('NOT_IMPLEMENTED', `${call}() is not implemented against a server`);
        });
    }
  }

  /** Which tables a statement touches is not known here, so a call waits for all earlier writes. */
  #start(id: number, isWrite: boolean, outputs: (session: Session) => AsyncIterable<Output>): void {
    const job: Job = { controller: new AbortController() };
    this.#jobs.set(id, job);
    const ended = this.#writes.then(async () => {
      const { signal } = job.controller;
      try {
        for await (const output of outputs(new Session(this.endpoint, this.settings, signal))) {
          const pulled = new Promise<void>((resolve) => (job.resume = resolve));
          signal.throwIfAborted();
          this.#reply({ ...output, id });
          if (!output.isDone) await pulled;
        }
      } catch (thrown) {
        const failed = thrown instanceof Fault ? thrown.failure : failure('LOGICAL_ERROR', messageOf(thrown));
        this.#reply({ kind: 'failure', id, failure: failed });
      }
      this.#cancel(id);
    });
    if (isWrite) this.#writes = ended;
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
