// One request to ClickHouse's HTTP interface.

import { messageOf } from '../failures.js';
import type { Bytes, HeaderList } from '../protocol.js';
import { joined } from '../values/bytes.js';
import { Fault, fault, parseException, TAIL_BYTES, trailingException } from './exceptions.js';
import { post as transmit } from './transport.js';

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

/** A request that fails sooner has hardly reached the server. */
const UNDER_WAY_MS = 1000;
const GATEWAY_TIMEOUT = 504;

export type Body = string | Blob;

export const newQueryId = () => crypto.getRandomValues(new BigUint64Array(2)).join('-');

function post({ url, headers }: Endpoint, search: [string, string][], body: Body, signal: AbortSignal) {
  const target = new URL(url);
  for (const [name, value] of new Map(search)) target.searchParams.set(name, value);
  return transmit(target, headers, body, signal);
}

/** A server notices a lost connection only when it next writes to it. */
async function stopQuery(endpoint: Endpoint, id: string): Promise<void> {
  async function problemOf(sql: string, search: [string, string][]): Promise<string | undefined> {
    try {
      const response = await post(endpoint, search, sql, AbortSignal.timeout(KILL_TIMEOUT_MS));
      return response.ok ? void (await response.text()) : (await refusal(endpoint, response)).message;
    } catch (thrown) {
      return messageOf(thrown);
    }
  }
  const problem = await problemOf(`KILL QUERY WHERE query_id = '${id}' ASYNC`, []);
  // A query that takes the id of another ends it, and needs no grant.
  const replacing: [string, string][] = [
    ['query_id', id],
    ['replace_running_query', '1'],
  ];
  if (problem === undefined || (await problemOf('SELECT 1', replacing)) === undefined) return;
  // The call has been rejected already, so nothing else can tell.
  console.warn(`Headrace could not stop the query ${id}, which may run on: ${problem}`);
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
  body: Body,
  signal: AbortSignal,
  id = newQueryId(),
): Promise<Answer> {
  signal.throwIfAborted();
  const startedAt = performance.now();
  let reader: Reading['reader'];
  function kill(): void {
    // A server that cannot write ignores KILL.
    void reader?.cancel().catch(() => {});
    void stopQuery(endpoint, id);
  }
  signal.addEventListener('abort', kill);
  const onEnd = () => signal.removeEventListener('abort', kill);
  const response = await post(endpoint, [...search, ['query_id', id]], body, signal).catch((thrown) => {
    onEnd();
    if (!signal.aborted && performance.now() - startedAt > UNDER_WAY_MS) kill();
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
  if (response.status === GATEWAY_TIMEOUT) kill();
  throw await refusal(endpoint, response);
}
