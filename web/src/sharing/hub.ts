// A page's part in one persistent database. It waits in line for the database's lock, follows the tab that has it, and
// leads when its turn comes. A Node process has no others to share with, and always leads.

import { Follower } from './follower.js';
import { Leader } from './leader.js';
import type { Member } from './link.js';
import { leaderLock } from './locks.js';

const hubs = new Map<string, Hub>();

export class Hub {
  readonly #members = new Set<Member>();
  /** Those that keep a Node process running. */
  readonly #needy = new Set<Member>();
  #role?: Follower | Leader;
  /** Ends the wait for the lock, or the time of holding it. */
  #term?: AbortController;
  /** Settles when every term so far has ended. */
  #ended = Promise.resolve();
  /** Removes the page's listeners. */
  readonly #leaving = new AbortController();
  #isFrozen = false;

  static of(name: string, inBrowser: boolean): Hub {
    if (!hubs.has(name)) hubs.set(name, new Hub(name, inBrowser));
    return hubs.get(name)!;
  }

  private constructor(
    private readonly name: string,
    private readonly inBrowser: boolean,
  ) {
    if (!inBrowser || !globalThis.document) return;
    const options = { signal: this.#leaving.signal, capture: true };
    addEventListener('freeze', () => this.#freeze(), options);
    addEventListener('pagehide', (event) => event.persisted && this.#freeze(), options);
    for (const type of ['resume', 'pageshow']) addEventListener(type, () => this.#resume(), options);
  }

  add(member: Member): void {
    this.#members.add(member);
    if (this.#term) this.#role?.connect(member);
    else this.#begin();
  }

  /** After the last, it resolves when the files are closed. */
  async remove(member: Member): Promise<void> {
    member.connect();
    this.keepAlive(member, false);
    if (!this.#members.delete(member) || this.#members.size > 0) return;
    this.#end();
    const ended = this.#ended;
    await ended;
    if (this.#members.size > 0 || ended !== this.#ended) return;
    this.#leaving.abort();
    hubs.delete(this.name);
  }

  keepAlive(member: Member, isNeeded: boolean): void {
    this.#needy[isNeeded ? 'add' : 'delete'](member);
    if (this.#role instanceof Leader) this.#role.updateKeepAlive();
  }

  /** A frozen page would keep the files, or an open transaction, and answer nobody. */
  #freeze(): void {
    const role = this.#role;
    this.#isFrozen = true;
    this.#end();
    if (role instanceof Leader) role.kill();
  }

  #resume(): void {
    this.#isFrozen = false;
    this.#begin();
  }

  #begin(): void {
    if (this.#term || this.#isFrozen || this.#members.size === 0) return;
    const { signal } = (this.#term = new AbortController());
    this.#ended = this.#ended.then(async () => {
      if (signal.aborted) return;
      if (!this.inBrowser) return this.#lead(signal);
      this.#role = new Follower(this.name, this.#members);
      await navigator.locks
        .request(leaderLock(this.name), { signal }, () => this.#lead(signal))
        .catch((thrown) => signal.aborted || this.#failAll(thrown));
    });
  }

  #dropRole(): void {
    for (const member of this.#members) member.connect();
    if (this.#role instanceof Follower) this.#role.stop();
    this.#role = undefined;
  }

  #end(): void {
    this.#dropRole();
    this.#term?.abort();
    this.#term = undefined;
  }

  #failAll(reason: unknown): void {
    for (const member of [...this.#members]) member.owner.fail(reason);
  }

  async #lead(signal: AbortSignal): Promise<void> {
    if (signal.aborted) return;
    this.#dropRole();
    const [first] = this.#members;
    const leader = new Leader(this.#members, this.#needy, this.inBrowser ? leaderLock(this.name) : undefined);
    this.#role = leader;
    const closed = new Promise((resolve) => signal.addEventListener('abort', () => resolve(leader.close())));
    const startOver = (fail: () => void) => {
      if (signal.aborted) return;
      fail();
      this.#end();
      this.#begin();
    };
    // Only in a browser do calls leave the receipts that it takes to go on after a crash.
    const onEnd = (reason: unknown) => startOver(() => this.inBrowser || this.#failAll(reason));
    // The options of another member may do better.
    await leader.start(first, onEnd).catch((thrown) => startOver(() => first.owner.fail(thrown)));
    await closed;
  }
}
