// A POST in a browser. For Node, the build takes transport.node.ts in its place.

import type { HeaderList } from '../protocol.js';

export function post(url: URL, headers: HeaderList, body: string | Blob, signal: AbortSignal): Promise<Response> {
  // A redirect would take the query, and perhaps the credentials, to a server that nobody chose.
  return fetch(url, { method: 'POST', headers, body, signal, redirect: 'error' });
}
