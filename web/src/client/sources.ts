// From whatever an app holds a file in, to something that the engine's worker can read ranges of.

import { messageOf } from '../failures.js';
import { checked, fetchFile } from '../fetching.js';
import type { Contents, HeaderList } from '../protocol.js';
import { clientError } from './error.js';

export type FileSource =
  Blob | ArrayBufferLike | ArrayBufferView | ReadableStream<Uint8Array> | Response | URL | string;

export type PathOf = (source: string | URL) => string;

interface AtHand {
  name: string;
  contents: Contents;
}

interface ToCome {
  name: string;
  download: (signal?: AbortSignal) => Promise<Blob>;
  /** Set if it can be read in ranges instead. */
  remote?: Contents;
}

export function headerList(headers?: HeadersInit): HeaderList {
  const list: HeaderList = [];
  new Headers(headers).forEach((value, name) => list.push([name, value]));
  return list;
}

export const transferOf = (contents: Contents) => (contents instanceof Uint8Array ? [contents.buffer] : []);

const nameIn = (url: string) => url.split(/[?#]/)[0];

/** Browsers keep a large Blob on disk. Unlike a stream, it can be read again when the first rows mislead. */
const spooled = (stream: ReadableStream<Uint8Array> | null, signal?: AbortSignal) =>
  new Response(stream?.pipeThrough(new TransformStream(), { signal })).blob();

function located(source: string | URL, headers: HeaderList, pathOf?: PathOf): AtHand | ToCome {
  const text = String(source);
  if (text.includes('\n')) {
    throw clientError('BAD_ARGUMENTS', 'A string is a URL or a path. For the text of a file, pass new Blob([text])');
  }
  if (pathOf && !/^(https?|blob|data):/i.test(text)) return { name: text, contents: { path: pathOf(source) } };
  const url = new URL(source, globalThis.document?.baseURI ?? globalThis.location?.href).href;
  const download = async (signal?: AbortSignal) => (await fetchFile(url, { headers, signal })).blob();
  return /^http/.test(url) ? { name: nameIn(url), download, remote: { url, headers } } : { name: '', download };
}

/** Bytes are copied, so the app may go on using its own. */
export function contentsOf(source: FileSource, headers?: HeadersInit, pathOf?: PathOf): AtHand | ToCome {
  if (typeof source === 'string' || source instanceof URL) return located(source, headerList(headers), pathOf);
  if (source instanceof Blob) return { name: (source as Partial<File>).name ?? '', contents: source };
  if (source instanceof ReadableStream) return { name: '', download: (signal) => spooled(source, signal) };
  if (source instanceof Response) {
    return { name: nameIn(source.url), download: async (signal) => spooled(checked(source, source.url).body, signal) };
  }
  if (ArrayBuffer.isView(source)) {
    return { name: '', contents: new Uint8Array(source.buffer, source.byteOffset, source.byteLength).slice() };
  }
  if (typeof source?.byteLength === 'number') return { name: '', contents: new Uint8Array(source).slice() };
  throw clientError('BAD_ARGUMENTS', 'A file must be a Blob, bytes, a ReadableStream, a Response or a URL');
}

export async function settled({ name, download }: ToCome, signal?: AbortSignal): Promise<AtHand> {
  try {
    return { name, contents: await download(signal) };
  } catch (thrown) {
    throw signal?.aborted ? signal.reason : clientError('RECEIVED_ERROR_FROM_REMOTE_IO_SERVER', messageOf(thrown));
  }
}
