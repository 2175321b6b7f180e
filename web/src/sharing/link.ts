// The two ends of a session's way to an engine.

import type { EngineWorker } from '../client/connection.js';
import type { Engine } from '../client/open.js';
import type { Failure, Reply, Request, WithId } from '../protocol.js';

/** It leads to one engine. The first request on it is `attach`. */
export interface Link {
  post(request: WithId<Request>, transfer?: ArrayBuffer[]): void;
  /** Ends the session in the engine. No reply comes after this. */
  close(): void;
}

/** What only the package's entry can do for a session. */
export interface Owner {
  /** With the options of its `open`. Each worker that it starts for the engine goes through `wrap`. */
  startEngine(wrap: (worker: EngineWorker) => EngineWorker): Promise<Engine>;
  /** Ends the `db`, whose calls reject with this. */
  fail(reason: unknown): void;
}

/** A session, as its page's hub sees it. */
export interface Member {
  readonly key: number;
  readonly owner: Owner;
  /** Whether an engine has answered its last `attach`. */
  readonly isAttached: boolean;
  connect(link?: Link): void;
  receive(reply: WithId<Reply>): void;
  /** Fails its `open`. With `evenIfOpen`, ends it at any time. */
  refuse(failure: Failure, evenIfOpen?: boolean): void;
}
