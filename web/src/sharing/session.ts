// One `db` of a persistent database. It stands where the worker would, and outlasts the engines that serve it: it keeps
// the calls under way and what the next engine must know of the session.

import type { EngineWorker } from '../client/connection.js';
import type { Attach, Contents, Done, Failure, Reply, Request, WithId } from '../protocol.js';
import { Hub } from './hub.js';
import type { Link, Member, Owner } from './link.js';
import { hold, sessionLock, usersLock } from './locks.js';
import { type Pending, Recovery } from './recovery.js';

const isLast = (reply: Reply) => (reply.kind === 'output' ? reply.isDone : ['done', 'failure'].includes(reply.kind));

export class SharedSession implements EngineWorker, Member {
  readonly key = 1 + Math.floor(Math.random() * 2 ** 52);
  isAttached = false;
  #hub?: Hub;
  #link?: Link;
  #attach!: WithId<Attach>;
  #isOpen = false;
  #isClosed = false;
  #releaseLocks = () => {};
  #reply: (reply: WithId<Reply>) => void = () => {};
  #onError: (message: string) => void = () => {};

  /** In the order of their ids. */
  readonly #pending = new Map<number, Pending>();
  #answered: number[] = [];
  readonly #files = new Map<string, Contents>();
  /** The calls that last changed the state and the files. */
  #lastStateChange = 0;
  #lastFileChange = 0;
  /** While files are being registered with a new engine: how many are left, and what comes then. */
  #resuming?: { left: number; then(): void };

  constructor(
    private readonly name: string,
    private readonly inBrowser: boolean,
    readonly owner: Owner,
  ) {}

  listen(onMessage: (reply: WithId<Reply>) => void, onError: (message: string) => void): void {
    [this.#reply, this.#onError] = [onMessage, onError];
  }

  post(request: WithId<Request>, transfer?: ArrayBuffer[]): void {
    const { id, kind } = request;
    if (kind === 'attach') return void this.#open(request).catch((thrown) => this.#onError(String(thrown)));
    if (kind === 'close') return void this.#close().then(() => this.#reply({ kind: 'done', id }));
    if (kind === 'pull' || kind === 'cancel' || kind === 'answer') {
      if (this.isAttached) this.#link?.post(request, transfer);
      if (kind === 'cancel') this.#forget(id);
      return;
    }
    const call: Pending = { request, transfer, tries: 0 };
    if (this.inBrowser && kind === 'insert') call.transfer = undefined;
    if (this.inBrowser && kind === 'file' && request.contents instanceof Uint8Array) {
      // The next engine will need it too, and a Blob is not copied on the way.
      [call.request, call.transfer] = [{ ...request, contents: new Blob([request.contents]) }, undefined];
    }
    this.#pending.set(id, call);
    if (this.isAttached) this.#send(call);
  }

  keepAlive(isNeeded: boolean): void {
    this.#hub?.keepAlive(this, isNeeded && !this.#isClosed);
  }

  terminate(): void {
    void this.#close();
  }

  async #open(request: WithId<Attach>): Promise<void> {
    this.#attach = { ...request, session: this.key };
    if (this.inBrowser) {
      const released = new Promise<void>((resolve) => (this.#releaseLocks = resolve));
      await Promise.all([
        hold(sessionLock(this.key), 'exclusive', released),
        hold(usersLock(this.name), 'shared', released),
      ]);
    }
    (this.#hub = Hub.of(this.name, this.inBrowser)).add(this);
  }

  async #close(): Promise<void> {
    this.#isClosed = true;
    await this.#hub?.remove(this);
    this.#releaseLocks();
  }

  connect(link?: Link): void {
    this.#link?.close();
    [this.#link, this.isAttached, this.#resuming] = [link, false, undefined];
    link?.post(this.#attach);
  }

  refuse(failure: Failure, evenIfOpen = false): void {
    if (!this.#isOpen) this.#reply({ kind: 'failure', id: this.#attach.id, failure });
    else if (evenIfOpen) this.#onError(failure.message);
  }

  #send(call: Pending): void {
    call.tries++;
    this.#link?.post({ ...call.request, answered: this.#answered.splice(0) }, call.transfer);
  }

  #forget(id: number): void {
    if (this.#pending.delete(id) && this.inBrowser) this.#answered.push(id);
  }

  receive(reply: WithId<Reply>): void {
    if (!this.#link) return;
    if (!this.isAttached) return this.#receiveWhileAttaching(reply);
    if (reply.state) {
      this.#attach.state = reply.state;
      this.#lastStateChange = Math.max(this.#lastStateChange, reply.id);
    }
    this.#deliver(reply);
  }

  #deliver(reply: WithId<Reply>): void {
    const call = reply.kind === 'ask' ? undefined : this.#pending.get(reply.id);
    if (call) {
      const { request, ifWriting } = call;
      call.hasOutput ||= reply.kind === 'output';
      if (isLast(reply)) this.#forget(reply.id);
      if (ifWriting && reply.kind === 'failure' && reply.failure.type === 'READONLY') reply.failure = ifWriting;
      if (request.kind === 'file' && reply.kind === 'done' && this.inBrowser) {
        if (request.contents) this.#files.set(request.name, request.contents);
        else this.#files.delete(request.name);
        this.#lastFileChange = Math.max(this.#lastFileChange, request.id);
      }
    }
    this.#reply(reply);
  }

  #receiveWhileAttaching(reply: WithId<Reply>): void {
    if (this.#resuming) {
      // A URL that cannot be reached now is a file that SQL does not find.
      if (isLast(reply) && --this.#resuming.left === 0) this.#resuming.then();
    } else if (reply.kind === 'failure') {
      this.refuse(reply.failure, true);
    } else if (reply.kind === 'done') {
      this.#resume(reply);
    }
  }

  #resume(attached: WithId<Done>): void {
    const { ledger = [0, 0, []] } = attached;
    const [settings, database, tables, hasTransaction] = this.#attach.state;
    if (hasTransaction && ledger[0] > this.#lastStateChange) {
      // Its COMMIT was applied, though no answer came. The engine takes the transaction for lost, and must not.
      this.#attach.state = [settings, database, tables, false];
      return this.#link?.post(this.#attach);
    }
    const then = () => {
      const recovery = new Recovery(ledger, Math.max(this.#lastStateChange, this.#lastFileChange));
      for (const call of this.#pending.values()) {
        const reply = call.tries > 0 ? recovery.judge(call) : undefined;
        if (reply) this.#deliver({ ...reply, id: call.request.id });
        else this.#send(call);
      }
      [this.isAttached, this.#resuming] = [true, undefined];
      if (!this.#isOpen) this.#reply(attached);
      this.#isOpen = true;
    };
    if (this.#files.size === 0) return then();
    this.#resuming = { left: this.#files.size, then };
    for (const [name, contents] of this.#files) this.#link?.post({ kind: 'file', id: 0, name, contents });
  }
}
