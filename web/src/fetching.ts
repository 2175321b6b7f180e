// Fetching a file, with errors that name it.

import { messageOf } from './failures.js';

/** An empty file has no range to give. */
const RANGE_NOT_SATISFIABLE = 416;

export async function fetchFile(url: string, init: RequestInit): Promise<Response> {
  let response: Response;
  try {
    response = await fetch(url, init);
  } catch (thrown) {
    const cause = thrown instanceof Error && thrown.cause ? ` (${messageOf(thrown.cause)})` : '';
    const redirects = init.redirect === 'error' ? '. url() follows no redirect' : '';
    throw new Error(`Cannot fetch ${url}: ${messageOf(thrown)}${cause}${redirects}`);
  }
  return response.status === RANGE_NOT_SATISFIABLE ? response : checked(response, url);
}

export function checked(response: Response, url: string): Response {
  if (response.ok) return response;
  void response.body?.cancel().catch(() => {});
  throw new Error(`Cannot fetch ${url}: the server answered ${response.status}`);
}
