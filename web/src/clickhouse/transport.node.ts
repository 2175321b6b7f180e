// A POST in Node. Its `fetch` gives up on an answer after 300 s, and takes a gzip body that is cut off for a whole one.

import { type IncomingMessage, request as httpRequest } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import type { post as browserPost } from './transport.js';

const REDIRECTS = [301, 302, 303, 307, 308];
const WITHOUT_BODY = [204, 205, 304];

/** What came before a lost connection is given first, since it may be the server's exception. */
async function* piecesOf(incoming: IncomingMessage): AsyncGenerator<Uint8Array, void> {
  let cut: Error | undefined;
  async function* received(): AsyncGenerator<Uint8Array, void> {
    try {
      yield* incoming;
    } catch (thrown) {
      cut = thrown as Error;
      for (let rest; (rest = incoming.read() as Uint8Array | null);) yield rest;
    }
  }
  yield* incoming.headers['content-encoding'] === 'gzip' ? Readable.from(received()).pipe(createGunzip()) : received();
  if (cut) throw cut;
}

function responseOf(incoming: IncomingMessage): Response {
  const [pieces, status] = [piecesOf(incoming), incoming.statusCode!];
  const source: UnderlyingDefaultSource<Uint8Array> = {
    async pull(controller) {
      const next = await pieces.next();
      if (next.done) controller.close();
      else controller.enqueue(next.value);
    },
    cancel: () => void incoming.destroy(),
  };
  const headers = Object.entries(incoming.headers).map(([name, value]): [string, string] => [name, String(value)]);
  if (WITHOUT_BODY.includes(status)) return new Response(null, { status, headers });
  return new Response(new ReadableStream(source, { highWaterMark: 0 }), { status, headers });
}

export const post: typeof browserPost = async (url, given, body, signal) => {
  const bytes = typeof body === 'string' ? Buffer.from(body) : new Uint8Array(await body.arrayBuffer());
  const headers = { 'accept-encoding': 'gzip', ...Object.fromEntries(given), 'content-length': bytes.length };
  signal.throwIfAborted();
  const incoming = await new Promise<IncomingMessage>((resolve, reject) => {
    let answer: IncomingMessage | undefined;
    const request = (url.protocol === 'https:' ? httpsRequest : httpRequest)(url, { method: 'POST', headers }, (own) =>
      resolve((answer = own)),
    );
    // An answer that has come whole has given its socket back, for other requests.
    const abort = () => answer?.complete || request.destroy(new Error('aborted'));
    signal.addEventListener('abort', abort);
    request.on('close', () => signal.removeEventListener('abort', abort));
    request.on('error', reject).end(bytes);
  });
  // The body's reader gets the error.
  incoming.on('error', () => {});
  if (!REDIRECTS.includes(incoming.statusCode!)) return responseOf(incoming);
  incoming.destroy();
  throw new Error('unexpected redirect');
};
