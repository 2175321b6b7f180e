// What the calls of one `db` know of their server. Each fact is asked for when it is first needed.

import type { Connection } from '../client/connection.js';
import type { Scratch } from '../translation/scratch.js';
import type { Endpoint } from './http.js';

export class Server {
  /** Which of the settings in writing.ts it has. */
  writeSettings?: string[];
  hasWideDates?: boolean;
  #scratch?: Promise<Scratch>;

  constructor(
    readonly endpoint: Endpoint,
    /** What SET and USE have changed. */
    readonly settings: Map<string, string>,
    private readonly startEngine: () => Promise<Connection>,
  ) {}

  /** The engine here, which reads files and standard SQL for it. */
  scratch(): Promise<Scratch> {
    const start = async () => new (await import('../server-engine.js')).Scratch(await this.startEngine());
    this.#scratch ??= start().catch((thrown: unknown) => {
      this.#scratch = undefined;
      throw thrown;
    });
    return this.#scratch;
  }

  async close(): Promise<void> {
    await this.#scratch?.then(
      (scratch) => scratch.close(),
      () => {},
    );
  }
}
