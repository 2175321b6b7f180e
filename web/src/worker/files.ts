// Reading ranges of a Blob, of bytes, or of a file on a server.

import { fetchFile } from '../fetching.js';
import type { Bytes, HeaderList } from '../protocol.js';

export interface OpenFile {
  size: number;
  read(start: number, end: number): Uint8Array | Promise<Uint8Array>;
  close?(): void;
}

type Remote = { url: string; headers: HeaderList };

const bytesOf = async (body: Blob | Response) => new Uint8Array(await body.arrayBuffer());

const openBlob = (blob: Blob): OpenFile => ({ size: blob.size, read: (start, end) => bytesOf(blob.slice(start, end)) });

/** Some servers refuse HEAD, so the size comes from a GET of one byte. One that ignores ranges sends it all, once. */
async function openRemote({ url, headers }: Remote, redirect: RequestRedirect): Promise<OpenFile> {
  const get = (range?: string) =>
    fetchFile(url, { headers: range ? [...headers, ['Range', `bytes=${range}`]] : headers, redirect });
  const probe = await get('0-0');
  if (probe.status === 200) return openBlob(await probe.blob());
  await probe.body?.cancel();
  // A page sees the header only if the server exposes it. Ranges of a compressed answer are of no use.
  const size = Number(probe.headers.get('Content-Range')?.split('/')[1]);
  if (!(size > 0) || probe.headers.has('Content-Encoding')) return openBlob(await (await get()).blob());
  const versionOf = (response: Response) => response.headers.get('ETag') ?? response.headers.get('Last-Modified');
  const version = versionOf(probe);
  async function read(start: number, end: number): Promise<Uint8Array> {
    if (start === end) return new Uint8Array();
    const response = await get(`${start}-${end - 1}`);
    const bytes = await bytesOf(response);
    const hasSize =
      response.status === 200 ? bytes.length === size : response.headers.get('Content-Range')?.endsWith(`/${size}`);
    if (!hasSize || versionOf(response) !== version) throw new Error(`${url} has changed since it was opened`);
    return response.status === 200 ? bytes.subarray(start, end) : bytes;
  }
  return { size, read };
}

export function openFile(contents: Blob | Bytes | Remote, redirect: RequestRedirect = 'follow') {
  if (contents instanceof Blob) return openBlob(contents);
  if ('url' in contents) return openRemote(contents, redirect);
  return { size: contents.length, read: (start, end) => contents.subarray(start, end) } satisfies OpenFile;
}
