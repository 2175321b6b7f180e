// Handing files to the engine's worker, for `load` and `registerFile`.

import type { Done, Lent, Loading, LocalContents, Output } from '../protocol.js';
import { onAbort } from './aborting.js';
import type { Channel, Watchers } from './connection.js';
import { clientError } from './error.js';
import { blobLoan, StreamLoan } from './lending.js';
import { collected, type FileSource, type Held, hold, holdAll, identify, type PathOf } from './sources.js';

export type FileSources = FileSource | readonly FileSource[] | FileList;

const isList = (sources: FileSources): sources is readonly FileSource[] | FileList =>
  Array.isArray(sources) || (typeof FileList !== 'undefined' && sources instanceof FileList);

const isLent = (contents: LocalContents): contents is Lent => 'lent' in contents;

const transfersOf = (all: LocalContents[]) =>
  all.flatMap((contents) => (contents instanceof Uint8Array ? [contents.buffer] : []));

export class Files {
  /** Only Node has `pathOf`. */
  constructor(
    private readonly connection: Channel,
    private readonly pathOf?: PathOf,
  ) {}

  #contentsOf(held: Held): LocalContents {
    if (held instanceof StreamLoan) return this.connection.lend(held);
    return held instanceof Blob && this.pathOf ? this.connection.lend(blobLoan(held)) : held;
  }

  async load(
    sources: FileSources,
    loading: Omit<Loading, 'files' | 'isList'>,
    options: Watchers & { headers?: HeadersInit },
  ): Promise<Output> {
    const list = isList(sources) ? Array.from<FileSource>(sources) : [sources];
    if (list.length === 0) throw clientError('BAD_ARGUMENTS', 'The list of files is empty');
    options.signal?.throwIfAborted();
    const { held, files } = holdAll(list.map((source) => identify(source, options.headers, this.pathOf)));
    const contents = held.map((source) => this.#contentsOf(source));
    const endLoans = () => contents.filter(isLent).forEach(({ lent }) => this.connection.endLoan(lent));
    const stream = held.find((source) => source instanceof StreamLoan);
    const stopListening = onAbort(stream && options.signal, endLoans);
    try {
      // Until it gives something, a stream holds no other call up. It may itself come from a query of the table.
      if (stream) await stream.begin();
      const request = {
        kind: 'load',
        loading: { ...loading, files, isList: isList(sources) },
        contents,
        wantsProgress: !!options.onProgress,
      } as const;
      return await this.connection.start<Output>(request, options, transfersOf(contents)).next();
    } finally {
      stopListening();
      endLoans();
    }
  }

  async register(name: string, source: FileSource, headers?: HeadersInit): Promise<void> {
    const { found } = identify(source, headers, this.pathOf);
    if ('headers' in found && !(found instanceof Response) && found.url.startsWith('http')) {
      await this.connection.start<Done>({ kind: 'file', name, contents: found }).next();
      return;
    }
    const held = hold(found);
    const contents = held instanceof StreamLoan ? await collected(held) : this.#contentsOf(held);
    await this.connection.start<Done>({ kind: 'file', name, contents }, {}, transfersOf([contents])).next();
  }
}
