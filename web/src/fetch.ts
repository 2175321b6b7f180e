// The entry `headrace/fetch`: ClickHouse's HTTP interface in front of a database, as a `fetch` function.

import type { Database } from './client/database.js';
import { answer } from './front/answering.js';

/** Gives a `fetch` that answers from `db`, whatever the host in the URL. Nothing goes to the network. */
export function createFetch(db: Database): (input: RequestInfo | URL, init?: RequestInit) => Promise<Response> {
  return async (input, init) => {
    // A kept-alive request may not have a stream for its body.
    const options = { ...init, keepalive: false, duplex: 'half' };
    const request = new Request(input, options);
    // A Request stops following its signal once it is collected as garbage, so the app's own is used.
    return answer(db, request, init?.signal ?? request.signal);
  };
}
