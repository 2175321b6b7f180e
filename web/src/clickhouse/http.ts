// One request to ClickHouse's HTTP interface.

import { messageOf } from '../failures.js';
import type { Bytes, HeaderList } from '../protocol.js';
import { joined } from '../values/bytes.js';
import { Fault, fault, parseException, TAIL_BYTES, trailingException } from './exceptions.js';

export interface Endpoint {
  url: string;
  /** The credentials are among them. */
  headers: HeaderList;
}

export interface Answer {
  headers: Headers;
  /** Throws, rather than ends, if the server fails part of the way. */
  pieces: AsyncGenerator<Bytes, void>;
}

const KILL_TIMEOUT_MS = 5000;

function post({ url, headers }: Endpoint, search: [string, string][], body: BodyInit, signal: AbortSignal) {
  const target = new URL(url);
  for (const [name, value] of search) target.searchParams.set(name, value);
  // A redirect would take the query, and perhaps the credentials, to a server that nobody chose.
  return fetch(target, { method: 'POST', headers, body, signal, redirect: 'error' });
}

/** Only the origin is named: the rest of a URL may hold a secret. */
function unreachable({ url }: Endpoint, what: string, thrown: unknown): Fault {
  const cause = thrown instanceof Error && thrown.cause ? thrown.cause : thrown;
  return fault('NETWORK_ERROR', `${what} ${new URL(url).origin}: ${messageOf(cause)}`);
}

async function refusal(endpoint: Endpoint, response: Response): Promise<Fault> {
  const failure = parseException(await response.text().catch(() => ''));
  if (failure) return new Fault(failure);
  const answer = `${response.status}, and not as ClickHouse does`;
  return fault('RECEIVED_ERROR_FROM_REMOTE_IO_SERVER', `${new URL(endpoint.url).origin} answered ${answer}`);
}

interface Reading {
  reader?: ReadableStreamDefaultReader<Bytes>;
  tag: string | null;
  /** Whether the server waited for the query's end before it answered. */
  hasWaited: boolean;
  onEnd(this: void): void;
}

async function* piecesOf(endpoint: Endpoint, { reader, tag, hasWaited, onEnd }: Reading): AsyncGenerator<Bytes, void> {
  let tail = new Uint8Array();
  let cut: Fault | undefined;
  for (;;) {
    const next = await reader
      ?.read()
      .catch((thrown) => void (cut = unreachable(endpoint, 'Lost the answer of', thrown)));
    if (!next?.value) break;
    const bytes = joined([tail, next.value]);
    tail = bytes.slice(-TAIL_BYTES);
    if (bytes.length > TAIL_BYTES) yield bytes.subarray(0, -TAIL_BYTES);
  }
  onEnd();
  // A whole answer from a server that waited for the query's end is data, even if it reads like an exception.
  const failure = (tag || cut || !hasWaited) && trailingException(tail, tag, !!cut);
  if (failure) throw new Fault(failure);
  if (cut) throw cut;
  if (tail.length > 0) yield tail;
}

/** Whoever leaves an answer unread must abort the signal. */
export async function send(
  endpoint: Endpoint,
  search: [string, string][],
  body: BodyInit,
  signal: AbortSignal,
): Promise<Answer> {
  signal.throwIfAborted();
  const id = crypto.getRandomValues(new BigUint64Array(2)).join('-');
  let reader: Reading['reader'];
  // A server notices a lost connection only when it next writes to it.
  function kill(): void {
    // Node's fetch may stop following its signal after a garbage collection, and a server that cannot write ignores KILL.
    void reader?.cancel().catch(() => {});
    const sql = `KILL QUERY WHERE query_id = '${id}' ASYNC`;
    void post(endpoint, [], sql, AbortSignal.timeout(KILL_TIMEOUT_MS))
      .then((response) => response.text())
      .catch(() => {});
  }
  signal.addEventListener('abort', kill);
  const onEnd = () => signal.removeEventListener('abort', kill);
  const response = await post(endpoint, [...search, ['query_id', id]], body, signal).catch((thrown) => {
    onEnd();
    throw unreachable(endpoint, 'Cannot reach', thrown);
  });
  const isPage = response.headers.get('Content-Type')?.startsWith('text/html');
  if (response.ok && !isPage && !response.headers.has('X-ClickHouse-Exception-Code')) {
    const hasWaited = search.some(([name]) => name === 'wait_end_of_query');
    const tag = response.headers.get('X-ClickHouse-Exception-Tag');
    reader = response.body?.getReader();
    const onLastByte = () => {
      onEnd();
      // A cancelled body seems to have ended.
      signal.throwIfAborted();
    };
    return { headers: response.headers, pieces: piecesOf(endpoint, { reader, tag, hasWaited, onEnd: onLastByte }) };
  }
  onEnd();
  throw await refusal(endpoint, response);
}
