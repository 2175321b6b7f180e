// The answer to a query of `remote()`, which the engine reads piece after piece.

import { fault } from '../clickhouse/exceptions.js';
import { type Answer, type Endpoint, send } from '../clickhouse/http.js';
import type { HeaderList } from '../protocol.js';
import type { OpenFile } from './files.js';

function endpointOf(url: string, origins: Map<string, HeaderList>): Endpoint {
  // The URL is not quoted: it may be wrong because it holds a password.
  if (!/^https?:\/\/[\w.:[\]-]+(\/[^?#@]*)?$/i.test(url)) {
    throw fault('BAD_ARGUMENTS', 'remote() takes a URL such as https://example.com:8443, with no credentials or query');
  }
  const { origin } = new URL(url);
  const headers = origins.get(origin);
  if (headers) return { url, headers };
  throw fault('ACCESS_DENIED', `SQL may not reach ${origin}: list it in the option allowedOrigins of open()`);
}

/** Nothing is sent before the first read, so EXPLAIN costs the server no scan. */
export function openRemoteQuery(url: string, sql: string, origins: Map<string, HeaderList>): OpenFile {
  const controller = new AbortController();
  let answer: Promise<Answer> | undefined;
  async function read(): Promise<Uint8Array> {
    answer ??= send(endpointOf(url, origins), [['default_format', 'Native']], sql, controller.signal);
    return (await (await answer).pieces.next()).value ?? new Uint8Array();
  }
  return { size: 0, read, close: () => controller.abort() };
}
