// Servers on loopback for the tests of files.

import { once } from 'node:events';
import { createServer } from 'node:http';

/** `cleanUp` is given what stops the server. */
export async function listen(cleanUp, handle) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push({ url: request.url, ...request.headers });
    handle(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cleanUp(() => (server.closeAllConnections(), server.close()));
  return { requests, origin: `http://127.0.0.1:${server.address().port}` };
}

/** Answers with the range that was asked for, and tells how many bytes that was. */
export function sendRange(request, response, bytes, headers = {}) {
  const [, first, last] = /(\d+)-(\d+)/.exec(request.headers.range) ?? [];
  const body = first ? bytes.subarray(Number(first), Number(last) + 1) : bytes;
  const range = first ? { 'Content-Range': `bytes ${first}-${last}/${bytes.length}` } : {};
  response.writeHead(first ? 206 : 200, { ...range, ...headers }).end(body);
  return body.length;
}
