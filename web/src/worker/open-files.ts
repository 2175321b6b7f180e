// The files that the engine can read, by their numbers, and its reads that are under way.

import { failRead, finishOpen, finishRead } from 'headrace-bindings';

import { Fault, fault } from '../clickhouse/exceptions.js';
import { messageOf } from '../failures.js';
import { Denied, headersFor, networkFailure, parseUrl } from '../fetching.js';
import { piecesOf } from '../pieces.js';
import type { HeaderList, LocalContents } from '../protocol.js';
import { ArrivingFile } from './arriving.js';
import type { Borrower } from './borrower.js';
import { openBlob, openBytes, type OpenFile, withBlockCache } from './files.js';
import { openRanges } from './ranges.js';
import { openRemoteQuery } from './remote.js';
import type { Scope } from './scope.js';

/** Those that a session's SQL may reach. */
export type Origins = Map<string, HeaderList>;

const AHEAD_BYTES = 8 << 20;

export class OpenFiles {
  readonly #files = new Map<number, OpenFile>();
  #lastFile = 0;
  readonly #cancellable = new Map<number, AbortController>();

  /** `guard` runs a task that enters the engine. */
  constructor(
    private readonly scope: Scope,
    private readonly guard: (task: () => void) => void,
  ) {}

  add(file: OpenFile): number {
    this.#files.set(++this.#lastFile, file);
    return this.#lastFile;
  }

  release(id: number): void {
    this.#files.get(id)?.close?.();
    this.#files.delete(id);
  }

  /** It waits for nothing, so that a call keeps its place. Shared contents hold several files. */
  open(contents: LocalContents, borrower: Borrower, { isInList = false, isShared = false } = {}): OpenFile {
    if (contents instanceof Uint8Array) return openBytes(contents);
    if ('path' in contents) return this.#openPath(contents.path);
    if (!(contents instanceof Blob) && contents.size === Infinity) {
      const { read, close } = borrower.borrow(contents);
      // A download that is left waiting would hold a connection that the next one in the list needs.
      return new ArrivingFile(
        { next: () => read(0, 0), close },
        this.scope.openSpool,
        isInList ? Infinity : AHEAD_BYTES,
      );
    }
    const file = contents instanceof Blob ? openBlob(contents) : borrower.borrow(contents);
    return isShared ? withBlockCache(file) : file;
  }

  #openPath(path: string): OpenFile {
    if (!this.scope.openPath) throw fault('BAD_ARGUMENTS', 'Only Node can read a path');
    try {
      return this.scope.openPath(path);
    } catch (thrown) {
      throw fault('FILE_DOESNT_EXIST', `Cannot open ${path}: ${messageOf(thrown)}`);
    }
  }

  openRemoteQuery(url: string, sql: string, origins: Origins): number {
    return this.add(openRemoteQuery(url, sql, origins));
  }

  /** For `url()`. */
  async openUrl(read: number, text: string, origins: Origins): Promise<void> {
    const controller = new AbortController();
    this.#cancellable.set(read, controller);
    const openWhole = (response: Response) => {
      const { next, close } = piecesOf(response.body);
      const named = () => next().catch((thrown) => Promise.reject(networkFailure(text, thrown)));
      return new ArrivingFile({ next: named, close }, this.scope.openSpool, Infinity);
    };
    // The engine is asking from inside a poll.
    await Promise.resolve();
    try {
      const { origin, href } = parseUrl(text);
      const target = { url: href, headers: headersFor(origin, origins), origins };
      const file = await openRanges(target, openWhole, controller.signal);
      this.guard(() => finishOpen(read, this.add(file), file.size));
    } catch (thrown) {
      this.guard(() => finishOpen(read, 0, 0, messageOf(thrown), thrown instanceof Denied));
    } finally {
      this.#cancellable.delete(read);
    }
  }

  async read(read: number, id: number, start: number, end: number): Promise<void> {
    const file = this.#files.get(id);
    const controller = file?.isCancellable ? new AbortController() : undefined;
    if (controller) this.#cancellable.set(read, controller);
    let bytes: Uint8Array | undefined;
    let problem = 'it is no longer registered';
    try {
      // The engine may be asking from inside a poll, so even bytes that are at hand wait for it to return.
      bytes = await file?.read(start, end, controller?.signal);
    } catch (thrown) {
      await Promise.resolve();
      if (thrown instanceof Fault) return this.guard(() => failRead(read, thrown.failure.code, thrown.message));
      problem = messageOf(thrown);
    } finally {
      this.#cancellable.delete(read);
    }
    this.guard(() => finishRead(read, bytes, bytes ? undefined : problem));
  }

  abandon(read: number): void {
    this.#cancellable.get(read)?.abort();
  }
}
