// What a worker needs from the browser or from Node.

import type {
  DiskReply,
  DiskRequest,
  DiskStart,
  PoolEvent,
  PoolLink,
  PoolStart,
  Reply,
  Request,
  WithId,
  WorkerHandle,
} from '../protocol.js';
import type { Spool } from './arriving.js';
import type { OpenFile } from './files.js';
import type { Store, SyncFile } from './store.js';

export type Post = (reply: WithId<Reply>, transfer?: ArrayBuffer[]) => void;

export interface Scope {
  /** Only in Node. */
  openPath?(path: string): OpenFile;
  openSpool(this: void): Spool;
  openStore(name: string): Store | Promise<Store>;
  /** One file, which goes when it is closed. */
  openTemporary(): Store | Promise<Store>;
  /** Only in Node. */
  fileOf?(descriptor: number): SyncFile;
  post(this: void, message: WithId<Reply> | PoolEvent | DiskReply, transfer?: ArrayBuffer[]): void;
  listen(
    onMessage: (
      message: WithId<Request> | PoolStart | PoolLink | DiskStart | WithId<DiskRequest & { kind: 'files' }>,
    ) => void,
  ): void;
  /** Runs a task after the messages that are waiting, without the delay of a timer. */
  defer(task: () => void): void;
  compile(url: string, onLoaded?: (bytes: number) => void): Promise<WebAssembly.Module>;
  /** Starts another worker on this same script. */
  startSibling<Sent, Received>(): WorkerHandle<Sent, Received>;
}

const timeOrigin = performance.timeOrigin;
const MOST_DRIFT_MS = 1000;
let correction = 0;

/** Milliseconds since 1970, with a fraction. */
export function now(): number {
  return timeOrigin + performance.now() + correction;
}

/** The fine clock stands still while the device sleeps, so it is set by the wall clock before each call. */
export function correctClock(): void {
  const drift = Date.now() - now();
  if (Math.abs(drift) > MOST_DRIFT_MS) correction += drift;
}
