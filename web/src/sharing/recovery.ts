// What becomes of a call that was under way when its engine went.

import { failure } from '../failures.js';
import {
  emptyOutput,
  type Failure,
  type Ledger,
  type Receipt,
  type Reply,
  type Request,
  type WithId,
} from '../protocol.js';

export interface Pending {
  request: WithId<Request>;
  transfer?: ArrayBuffer[];
  /** How many engines it has been sent to. */
  tries: number;
  /** A stream has given some of its blocks. */
  hasOutput?: boolean;
  /** It was sent again only to read. This is its failure if it turns out to write. */
  ifWriting?: Failure;
}

/** A call that makes the engine crash is not tried for ever. */
const MOST_TRIES = 5;
const CHANGED_HANDS = 'The database changed hands during this call';

const refusal = (failed: Failure): Reply => ({ kind: 'failure', failure: failed });

/** Streams have been read, and bytes that were transferred are gone. */
function isSpent({ request, transfer = [] }: Pending): boolean {
  const hasStream = request.kind === 'load' && request.contents.some((contents) => 'lent' in contents);
  return hasStream || transfer.some((buffer) => buffer.byteLength === 0);
}

/** The engine knows whether a script only reads. If it refuses a write, it also fails the transaction around it. */
function withoutWrites(request: WithId<Request>): WithId<Request> | undefined {
  const readOnly: [string, string] = ['readonly', '1'];
  if (request.kind === 'query') {
    return { ...request, query: { ...request.query, settings: [...request.query.settings, readOnly] } };
  }
  if (request.kind !== 'load') return undefined;
  return { ...request, contents: [], loading: { ...request.loading, files: [], settings: [readOnly] } };
}

/** Judges a session's calls in their order. */
export class Recovery {
  /** An earlier call was given up, and may have been about to begin a transaction or change a setting. */
  #isAfterUnfinished = false;

  /** `lastChange` is the highest call that has changed the session's state or its files. */
  constructor(
    private readonly ledger: Ledger,
    private readonly lastChange: number,
  ) {}

  /** Gives the call's reply, or nothing if it is to be sent again. */
  judge(call: Pending): Reply | undefined {
    const [{ request }, [latest, certainFrom, receipts]] = [call, this.ledger];
    // Commits may have been missed, so the watch runs again.
    if (request.kind === 'watch') return emptyOutput();
    const receipt = receipts.find(([id]) => id === request.id);
    if (receipt) return this.#applied(receipt);
    const isOvertaken = request.id < latest || this.#isAfterUnfinished;
    const lost =
      request.id < certainFrom
        ? failure('UNKNOWN_STATUS_OF_INSERT', `${CHANGED_HANDS}. What it writes may or may not have been applied`)
        : failure('NOT_A_LEADER', `${CHANGED_HANDS}, which has changed nothing and could not be retried`);
    if (request.kind === 'file') return undefined;
    if (call.hasOutput || request.id < this.lastChange) return refusal(lost);
    if (call.tries >= MOST_TRIES) {
      this.#isAfterUnfinished = true;
      return refusal(lost);
    }
    // A write that ran after being overtaken would read what the later one has changed.
    if (request.kind === 'save' || !(isOvertaken || isSpent(call))) return undefined;
    const harmless = withoutWrites(request);
    if (!harmless) return refusal(lost);
    Object.assign(call, { request: harmless, transfer: undefined, ifWriting: lost });
    return undefined;
  }

  #applied([, statements, isWhole, rowCount, skippedCount]: Receipt): Reply {
    if (isWhole) return { ...emptyOutput(), counts: { rowCount, skippedCount } };
    this.#isAfterUnfinished = true;
    const applied = `It was applied up to and including statement ${statements}. The rest of it, and any result, is lost`;
    return refusal(failure('UNFINISHED', `${CHANGED_HANDS}. ${applied}`));
  }
}
