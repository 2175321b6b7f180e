// The sessions of an engine: its first, and if the database is persistent, one for each `db` in any tab.

import type { Database } from 'headrace-bindings';

import { sessionLock } from '../sharing/locks.js';
import { type Attach, type EngineInfo, type Request, TAB_PROTOCOL, type TabMessage, type WithId } from '../protocol.js';
import type { Origins } from './open-files.js';
import type { Post } from './scope.js';
import { type Common, Session } from './session.js';

export class Sessions {
  /** By their keys. That of the first is 0. */
  readonly #all = new Map<number, Session>();
  /** The keys whose locks are waited for. */
  readonly #watched = new Set<number>();
  #info?: EngineInfo;
  #tabs?: BroadcastChannel;

  constructor(
    private readonly first: Database,
    private readonly common: Common,
    origins: Origins,
  ) {
    this.#all.set(0, new Session(first, common, { post: common.scope.post, origins }));
  }

  get(key: number): Session | undefined {
    return this.#all.get(key);
  }

  /** From the worker's own page. */
  receive(request: WithId<Request>): void {
    const { session = 0 } = request;
    const post: Post = (reply, transfer) => this.common.scope.post({ ...reply, session }, transfer);
    if (request.kind === 'attach') this.#attach(request, post);
    else if (request.kind === 'share') this.#share(request);
    else this.#pass(session, request);
  }

  endAll(): void {
    this.#tabs?.close();
    for (const key of this.#all.keys()) this.#end(key);
  }

  #pass(key: number, request: WithId<Request>): void {
    if (request.kind === 'close') this.#end(key);
    else this.#all.get(key)?.receive(request);
  }

  #end(key: number): void {
    const session = this.#all.get(key);
    this.#all.delete(key);
    this.common.guard(() => (key ? session?.end() : session?.scheduler.cancelAll()));
  }

  #share({ id, info, channel }: WithId<Request & { kind: 'share' }>): void {
    this.#info = info;
    this.common.scope.post({ kind: 'done', id });
    if (!channel) return;
    const [tabs, epoch] = [(this.#tabs = new BroadcastChannel(channel)), crypto.randomUUID()];
    const announce = () => tabs.postMessage({ kind: 'leading', epoch, protocol: TAB_PROTOCOL } satisfies TabMessage);
    tabs.onmessage = ({ data }: MessageEvent<TabMessage>) => {
      if (data.kind === 'hello') announce();
      if (data.kind === 'join' && data.epoch === epoch) this.#join(data.request, new BroadcastChannel(data.channel));
    };
    announce();
    for (const [key] of this.first.ledgers()) this.#watch(key);
  }

  #join(request: WithId<Attach>, own: BroadcastChannel): void {
    own.onmessage = ({ data }: MessageEvent<WithId<Request>>) => this.#pass(request.session!, data);
    const isAttached = this.#attach(
      request,
      (reply) => own.postMessage(reply),
      () => own.close(),
    );
    if (!isAttached) own.close();
  }

  #attach({ id, session: key = 0, state, origins }: WithId<Attach>, post: Post, onEnd?: () => void): boolean {
    // A tab that was frozen comes back. Its ledger is final only when its old calls have ended.
    this.#end(key);
    const isResumable = !!this.#tabs;
    const attach = () => {
      const caller = { post, origins: new Map(origins), isResumable, onEnd };
      this.#all.set(key, new Session(this.first.session(key, isResumable, state), this.common, caller));
      post({ kind: 'done', id, info: this.#info, ledger: new Map(this.first.ledgers()).get(key) });
      if (isResumable) this.#watch(key);
    };
    this.common.guard(attach, id, post);
    return this.#all.has(key);
  }

  /** A page holds a session's lock until it closes the `db`, or is gone. */
  #watch(key: number): void {
    if (this.#watched.has(key)) return;
    this.#watched.add(key);
    void navigator.locks.request(sessionLock(key), () => {
      this.#watched.delete(key);
      this.#end(key);
      this.common.guard(() => this.first.forgetSession(key));
    });
  }
}
