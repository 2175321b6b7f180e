// Reaches the engine that another tab runs.

import { failure } from '../failures.js';
import { type Reply, TAB_PROTOCOL, type TabMessage, type WithId } from '../protocol.js';
import type { Link, Member } from './link.js';
import { leaderLock } from './locks.js';

const HELLO_MS = 1000;
/** `open` fails after so many hellos that nobody has answered. */
const MOST_UNANSWERED = 10;

export class Follower {
  readonly #tabs: BroadcastChannel;
  readonly #timer = setInterval(() => this.#sayHello(), HELLO_MS);
  #epoch?: string;
  #unanswered = 0;

  constructor(
    private readonly name: string,
    private readonly members: Set<Member>,
  ) {
    this.#tabs = new BroadcastChannel(leaderLock(name));
    this.#tabs.onmessage = ({ data }: MessageEvent<TabMessage>) => this.#receive(data);
    this.#sayHello();
  }

  #refuse(why: string, evenIfOpen?: boolean): void {
    const refusal = failure('CANNOT_OPEN_FILE', `Cannot open the database ${this.name}: ${why}. Close that tab first`);
    for (const member of this.members) member.refuse(refusal, evenIfOpen);
  }

  #sayHello(): void {
    if ([...this.members].every((member) => member.isAttached)) return void (this.#unanswered = 0);
    if (this.#unanswered++ >= MOST_UNANSWERED) return this.#giveUp();
    this.#tabs.postMessage({ kind: 'hello' } satisfies TabMessage);
  }

  #giveUp(): void {
    this.#unanswered = 0;
    this.#refuse('it is open in another tab, which does not answer');
  }

  #receive(message: TabMessage): void {
    if (message.kind === 'starting' || message.kind === 'leading') this.#unanswered = 0;
    if (message.kind !== 'leading' || message.epoch === this.#epoch) return;
    if (message.protocol !== TAB_PROTOCOL) {
      return this.#refuse('it is open in a tab with another release of Headrace', true);
    }
    this.#epoch = message.epoch;
    for (const member of this.members) this.connect(member);
  }

  connect(member: Member): void {
    const epoch = this.#epoch;
    if (!epoch) return;
    const own = new BroadcastChannel(`headrace-link/${crypto.randomUUID()}`);
    own.onmessage = ({ data }: MessageEvent<WithId<Reply>>) => member.receive(data);
    const link: Link = {
      post: (request) =>
        request.kind === 'attach'
          ? this.#tabs.postMessage({ kind: 'join', epoch, channel: own.name, request } satisfies TabMessage)
          : own.postMessage(request),
      close() {
        own.postMessage({ kind: 'close', id: 0 });
        own.close();
      },
    };
    member.connect(link);
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#tabs.close();
  }
}
