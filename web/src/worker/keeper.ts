// The files that one worker holds open, by their numbers.

import type { DiskRequest } from '../protocol.js';
import type { Scope } from './scope.js';
import { savedFile, type Store, type SyncFile } from './store.js';

/** `disk` of the embedder, in crate/wasm/src/embedder.rs. The bytes are in the engine's memory. */
export type DiskCall = (operation: number, file: number, offset: number, address: number, length: number) => number;

/** Files that only their keeper can use have negative numbers. The others are descriptors. */
export class Keeper {
  readonly #files = new Map<number, SyncFile>();
  readonly #stores: Promise<Store>[] = [];
  #lastFile = 0;
  memory?: WebAssembly.Memory;

  constructor(private readonly scope: Scope) {}

  /** Gives the numbers of the files that it has opened. */
  async serve(request: DiskRequest): Promise<number[]> {
    if (request.open === 'saved') return [this.#add(savedFile(request.bytes))];
    if (!request.open) {
      await Promise.allSettled(this.#stores.splice(0).map(async (store) => (await store).close()));
      return [];
    }
    const store = request.open === 'store' ? this.scope.openStore(request.name) : this.scope.openTemporary();
    this.#stores.push(Promise.resolve(store));
    return (await store).files.map((file) => (typeof file === 'number' ? file : this.#add(file)));
  }

  #add(file: SyncFile): number {
    this.#files.set(--this.#lastFile, file);
    return this.#lastFile;
  }

  #bytesAt(address: number, length: number): Uint8Array {
    const memory = this.memory!;
    // After another thread has grown the memory, this one may still have the old buffer.
    if (address + length > memory.buffer.byteLength) memory.grow(0);
    return new Uint8Array(memory.buffer, address, length);
  }

  /** The operations are those of crate/wasm/src/disk.rs. */
  readonly perform: DiskCall = (operation, number, offset, address, length) => {
    const file = this.#files.get(number) ?? this.scope.fileOf!(number);
    if (operation === 0) return file.size();
    if (operation < 3) file[operation === 1 ? 'read' : 'write'](offset, this.#bytesAt(address >>> 0, length >>> 0));
    else if (operation === 3) file.truncate(offset);
    else if (operation === 4) file.flush();
    else this.#files.delete(number);
    return 0;
  };
}
