// Fetching a file: redirects, retries, and errors that name it without its secrets.

import { messageOf } from './failures.js';
import { pause } from './pause.js';
import type { HeaderList } from './protocol.js';

export interface Target {
  url: string;
  /** They go only to the URL's own origin. */
  headers: HeaderList;
  /** For SQL: the only origins that a redirect may lead to, each with its own headers. */
  origins?: Map<string, HeaderList>;
}

/** An empty file has no range to give, and nor has one that has shrunk. */
export const RANGE_NOT_SATISFIABLE = 416;
const REDIRECTS = [301, 302, 303, 307, 308];
const TRANSIENT_STATUSES = [408, 429, 500, 502, 503, 504];
const MOST_REDIRECTS = 20;
const RETRY_DELAYS_MS = [100, 300, 900];
const LONGEST_RETRY_DELAY_MS = 10_000;

/** A request that SQL may not make. */
export class Denied extends Error {}

/** A failure that may not happen again. */
class Transient extends Error {
  constructor(
    message: string,
    readonly delayMs = 0,
  ) {
    super(message);
  }
}

/** The query string may hold a signature. */
export const withoutQuery = (url: string) => url.split(/[?#]/)[0];

/** Its errors do not quote the text, which may hold a password. */
export function parseUrl(text: string | URL, base?: string): URL {
  let url: URL;
  try {
    url = new URL(text, base);
  } catch {
    throw new Error('The URL is malformed');
  }
  if (url.username || url.password) throw new Error('A URL may not hold credentials: send them as a header');
  return url;
}

export function headersFor(origin: string, origins: Map<string, HeaderList>): HeaderList {
  const headers = origins.get(origin);
  if (!headers) throw new Denied(`SQL may not reach ${origin}: list it in the option allowedOrigins of open()`);
  return headers;
}

/** For a request or a body that the network did not deliver. */
export function networkFailure(url: string, thrown: unknown): Error {
  const cause = thrown instanceof Error && thrown.cause ? ` (${messageOf(thrown.cause)})` : '';
  return new Transient(`Cannot fetch ${withoutQuery(url)}: ${messageOf(thrown)}${cause}`);
}

export function checked(response: Response, url: string): Response {
  if (response.ok) return response;
  discard(response);
  const message = `Cannot fetch ${withoutQuery(url)}: the server answered ${response.status}`;
  if (!TRANSIENT_STATUSES.includes(response.status)) throw new Error(message);
  throw new Transient(message, 1000 * Number(response.headers.get('Retry-After')) || 0);
}

export const discard = (response: Response) => void response.body?.cancel().catch(() => {});

export async function retried<T>(attempt: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  for (const delayMs of RETRY_DELAYS_MS) {
    try {
      return await attempt();
    } catch (thrown) {
      if (!(thrown instanceof Transient) || signal?.aborted) throw thrown;
      await pause(Math.min(Math.max(delayMs, thrown.delayMs), LONGEST_RETRY_DELAY_MS), signal);
      signal?.throwIfAborted();
    }
  }
  return attempt();
}

type Send = (url: string, headers: HeaderList, init: RequestInit) => Promise<Response>;

/** A browser does not tell where a redirect leads. It can only be told not to leave the page's own origin. */
async function followBlindly(send: Send, { url, headers, origins }: Target): Promise<Response> {
  if (new URL(url).origin === globalThis.location?.origin) {
    const response = await send(url, headers, { mode: 'same-origin' }).catch(() => undefined);
    if (response) return response;
  }
  if (!origins) return send(url, [], {});
  throw new Denied(
    `${withoutQuery(url)} redirects, and a browser does not tell where to. In a page, url() follows a redirect only ` +
      "within the page's own origin: use the final URL, or registerFile()",
  );
}

async function follow(send: Send, target: Target): Promise<Response> {
  let { url, headers } = target;
  if (headers.length === 0 && !target.origins) return send(url, headers, {});
  for (let count = 0; count <= MOST_REDIRECTS; count++) {
    const response = await send(url, headers, { redirect: 'manual' });
    if (response.type === 'opaqueredirect') return followBlindly(send, target);
    const location = response.headers.get('Location');
    if (!REDIRECTS.includes(response.status) || location === null) return response;
    discard(response);
    const next = parseUrl(location, url);
    if (!/^https?:$/.test(next.protocol)) throw new Error(`${withoutQuery(target.url)} redirects away from HTTP`);
    if (target.origins) headers = headersFor(next.origin, target.origins);
    else if (next.origin !== new URL(url).origin) headers = [];
    url = next.href;
  }
  throw new Error(`Cannot fetch ${withoutQuery(target.url)}: it redirects more than ${MOST_REDIRECTS} times`);
}

/** One attempt. `range` is as in `0-99`. */
export async function fetchFile(target: Target, signal?: AbortSignal, range?: string): Promise<Response> {
  const ranges: HeaderList = range ? [['Range', `bytes=${range}`]] : [];
  const send: Send = (url, headers, init) =>
    fetch(url, { ...init, headers: [...headers, ...ranges], signal }).catch((thrown) => {
      throw networkFailure(target.url, thrown);
    });
  const response = await follow(send, target);
  return range && response.status === RANGE_NOT_SATISFIABLE ? response : checked(response, target.url);
}
