// From whatever an app holds a file in, to something that the engine's worker can read.

import { messageOf } from '../failures.js';
import { parseUrl, type Target, withoutQuery } from '../fetching.js';
import type { Bytes, HeaderList, LoadedFile } from '../protocol.js';
import { joined } from '../values/bytes.js';
import { clientError, HeadraceError } from './error.js';
import { StreamLoan } from './lending.js';

export type FileSource =
  Blob | ArrayBufferLike | ArrayBufferView | ReadableStream<Uint8Array> | Response | URL | string;

export type PathOf = (source: string | URL) => string;

/** Bytes are still the app's own. */
type Found = Blob | Uint8Array | { path: string } | ReadableStream<Uint8Array> | Response | Target;

/** Bytes are a copy. */
export type Held = Blob | Bytes | { path: string } | StreamLoan;

/** Smaller files in a list are sent to the worker together. */
const MOST_PACKED_BYTES = 256 << 10;
/** As many as a browser runs at once for one host. */
const MOST_DOWNLOADS = 6;

export function headerList(headers?: HeadersInit): HeaderList {
  const list: HeaderList = [];
  try {
    new Headers(headers).forEach((value, name) => list.push([name, value]));
  } catch {
    // The platform's error quotes the value, which may be a secret.
    throw clientError('BAD_ARGUMENTS', 'One of the headers has a name or a value that HTTP does not allow');
  }
  return list;
}

function located(source: string | URL, headers?: HeadersInit, pathOf?: PathOf): { name: string; found: Found } {
  const text = String(source);
  if (text.includes('\n')) {
    throw clientError('BAD_ARGUMENTS', 'A string is a URL or a path. For the text of a file, pass new Blob([text])');
  }
  if (/^(?!https?:|file:)[a-z][\w+.-]+:\/\//i.test(text))
    throw clientError('BAD_ARGUMENTS', 'A URL must begin with http or https');
  try {
    if (pathOf && !/^(https?|blob|data):/i.test(text)) return { name: text, found: { path: pathOf(source) } };
    const url = parseUrl(source, globalThis.document?.baseURI ?? globalThis.location?.href).href;
    return { name: /^http/.test(url) ? withoutQuery(url) : '', found: { url, headers: headerList(headers) } };
  } catch (thrown) {
    throw thrown instanceof HeadraceError ? thrown : clientError('BAD_ARGUMENTS', messageOf(thrown));
  }
}

export function identify(source: FileSource, headers?: HeadersInit, pathOf?: PathOf): { name: string; found: Found } {
  if (typeof source === 'string' || source instanceof URL) return located(source, headers, pathOf);
  if (source instanceof Blob) {
    const { webkitRelativePath, name } = source as Partial<File>;
    return { name: webkitRelativePath || name || '', found: source };
  }
  if (source instanceof ReadableStream) return { name: '', found: source };
  if (source instanceof Response) return { name: withoutQuery(source.url), found: source };
  if (ArrayBuffer.isView(source))
    return { name: '', found: new Uint8Array(source.buffer, source.byteOffset, source.byteLength) };
  if (typeof source?.byteLength === 'number') return { name: '', found: new Uint8Array(source) };
  throw clientError('BAD_ARGUMENTS', 'A file must be a Blob, bytes, a ReadableStream, a Response or a URL');
}

export function hold(found: Found): Held {
  if (found instanceof Uint8Array) return found.slice();
  return found instanceof Blob || 'path' in found ? found : new StreamLoan(found);
}

/** What the files of a `load` are read from, and where in that each one is. */
export function holdAll(sources: { name: string; found: Found }[]): { held: Held[]; files: LoadedFile[] } {
  const held: Held[] = [];
  const files: LoadedFile[] = [];
  function pack<Part>(sizeOf: (found: Found) => number | undefined, join: (parts: Part[]) => Held): void {
    const parts: Part[] = [];
    let start = 0;
    sources.forEach(({ name, found }, index) => {
      const size = sizeOf(found);
      if (size === undefined || size > MOST_PACKED_BYTES) return;
      files[index] = { name, contents: held.length, range: [start, size] };
      parts.push(found as Part);
      start += size;
    });
    if (parts.length > 0) held.push(join(parts));
  }
  if (sources.length > 1) {
    pack<Uint8Array>((found) => (found instanceof Uint8Array ? found.length : undefined), joined);
    pack<Blob>(
      (found) => (found instanceof Blob ? found.size : undefined),
      (blobs) => new Blob(blobs),
    );
  }
  sources.forEach(({ name, found }, index) => (files[index] ??= { name, contents: held.push(hold(found)) - 1 }));
  const streams = held.filter((source) => source instanceof StreamLoan);
  for (const [index, stream] of streams.entries()) stream.turn = streams[index - MOST_DOWNLOADS]?.ended;
  return { held, files };
}

/** Browsers keep a large Blob on disk. */
export async function collected(stream: StreamLoan): Promise<Blob> {
  for (const pieces: Blob[] = []; ;) {
    const answer = await stream.read();
    if ('failure' in answer) throw new HeadraceError(answer.failure);
    if (answer.bytes.length === 0) return new Blob(pieces);
    pieces.push(new Blob([answer.bytes]));
  }
}
