// Runs a shared engine in this page, for its own sessions and those of other tabs.

import type { Connection, EngineWorker } from '../client/connection.js';
import type { TabMessage } from '../protocol.js';
import type { Member } from './link.js';

export class Leader {
  #worker?: EngineWorker;
  #connection?: Connection;
  #stop?: (why: string) => void;
  #isKilled = false;
  #isNeeded = false;
  readonly #tabs?: BroadcastChannel;

  /** Only a browser has a `channel`. */
  constructor(
    private readonly members: Set<Member>,
    private readonly needy: Set<Member>,
    private readonly channel?: string,
  ) {
    if (!channel) return;
    // A download or a migration may take long, and the other tabs are to wait for it.
    const tabs = (this.#tabs = new BroadcastChannel(channel));
    tabs.onmessage = ({ data }: MessageEvent<TabMessage>) => {
      if (data.kind === 'hello') tabs.postMessage({ kind: 'starting' } satisfies TabMessage);
    };
  }

  /** The engine's first session talks through this. The others' replies are taken out on the way. */
  #wrap(worker: EngineWorker): EngineWorker {
    this.#worker = worker;
    return {
      ...worker,
      listen: (onMessage, onError) => {
        this.#stop = onError;
        worker.listen((reply) => {
          if (!reply.session) return onMessage(reply);
          for (const member of this.members)
            if (member.key === reply.session && this.#connection) member.receive(reply);
        }, onError);
      },
      keepAlive: (isNeeded) => {
        this.#isNeeded = isNeeded;
        this.updateKeepAlive();
      },
    };
  }

  /** Starts the engine with this member's options. `onEnd` is called if it then ends. */
  async start(member: Member, onEnd: (reason: unknown) => void): Promise<void> {
    try {
      const { connection, info } = await member.owner.startEngine((worker) => this.#wrap(worker));
      if (this.#isKilled) this.kill();
      await connection.start({ kind: 'share', info, channel: this.channel }).next();
      connection.onEnd = (reason) => {
        this.#connection = undefined;
        onEnd(reason);
      };
      this.#connection = connection;
    } finally {
      this.#tabs?.close();
    }
    for (const member of this.members) this.connect(member);
  }

  connect(member: Member): void {
    const [worker, session] = [this.#worker!, member.key];
    if (!this.#connection) return;
    member.connect({
      post: (request, transfer) => worker.post({ ...request, session }, transfer),
      close: () => worker.post({ kind: 'close', id: 0, session }),
    });
  }

  updateKeepAlive(): void {
    this.#worker?.keepAlive(this.#isNeeded || this.needy.size > 0);
  }

  /** Lets the engine close its files. One that is still starting is not waited for. */
  async close(): Promise<void> {
    if (this.#connection) await this.#connection.close();
    else this.kill();
  }

  /** Takes no task, so it works in a page that is being frozen. */
  kill(): void {
    this.#isKilled = true;
    this.#stop?.('The engine was stopped');
  }
}
