// A file on a server, read in ranges.

import {
  discard,
  fetchFile,
  networkFailure,
  RANGE_NOT_SATISFIABLE,
  retried,
  type Target,
  withoutQuery,
} from '../fetching.js';
import type { OpenFile } from './files.js';

/** What becomes of the answer of a server that sends the file only whole. */
type OpenWhole = (response: Response) => OpenFile | Promise<OpenFile>;

/** A page sees only the headers that the server exposes. */
const versionOf = ({ headers }: Response) => headers.get('ETag') ?? headers.get('Last-Modified');

/** Some servers refuse HEAD, so the size comes from a GET of one byte. One that ignores ranges sends it all, once. */
export async function openRanges(target: Target, openWhole: OpenWhole, signal?: AbortSignal): Promise<OpenFile> {
  const probe = await retried(() => fetchFile(target, signal, '0-0'), signal);
  if (probe.status === 200) return openWhole(probe);
  discard(probe);
  const size = Number(probe.headers.get('Content-Range')?.split('/')[1]);
  // Ranges of a compressed answer are of no use.
  if (!(size > 0) || probe.headers.has('Content-Encoding')) {
    return openWhole(await retried(() => fetchFile(target, signal), signal));
  }
  const [version, name] = [versionOf(probe), withoutQuery(target.url)];

  async function readOnce(start: number, end: number, signal?: AbortSignal): Promise<Uint8Array> {
    const response = await fetchFile(target, signal, `${start}-${end - 1}`);
    const changed = () => (discard(response), new Error(`${name} has changed since it was opened`));
    const [isWhole, range] = [response.status === 200, response.headers.get('Content-Range')];
    const hasSize = isWhole || (response.status !== RANGE_NOT_SATISFIABLE && range?.endsWith(`/${size}`));
    if (!hasSize || versionOf(response) !== version) throw changed();
    const body = await response.arrayBuffer().catch((thrown) => Promise.reject(networkFailure(name, thrown)));
    if (isWhole && body.byteLength !== size) throw changed();
    if (isWhole) return new Uint8Array(body, start, end - start);
    if (Number(/\d+/.exec(range ?? '')?.[0]) !== start)
      throw new Error(`${name} was sent from another place than was asked for`);
    if (body.byteLength < end - start) throw networkFailure(name, 'the server sent less than was asked for');
    return new Uint8Array(body, 0, end - start);
  }

  const read = (start: number, end: number, signal?: AbortSignal) =>
    start === end ? new Uint8Array() : retried(() => readOnce(start, end, signal), signal);
  return { size, isCancellable: true, read };
}
