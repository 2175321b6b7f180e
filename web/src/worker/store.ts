// Files on the device. The engine reads and writes them without waiting.

export interface SyncFile {
  size(): number;
  /** Throws a `RangeError` if the file ends too soon. */
  read(offset: number, into: Uint8Array): void;
  write(offset: number, bytes: Uint8Array): void;
  truncate(size: number): void;
  flush(): void;
}

/** Nobody else can open these files until they are closed. A number is a descriptor, which any thread can use. */
export interface Store {
  files: (SyncFile | number)[];
  close(): unknown;
}

export const STORE_FILES = ['log-a', 'log-b', 'data'];

/** What the platform has for reading or writing. It may move fewer bytes than it is asked to. */
type Move = (rest: Uint8Array, at: number) => number;

function moveAll(offset: number, bytes: Uint8Array, move: Move): boolean {
  for (let done = 0; done < bytes.length;) {
    const count = move(bytes.subarray(done), offset + done);
    // In a private window, Chromium answers a full quota with its error number, as a huge count.
    if (count === 0 || count > bytes.length - done) return false;
    done += count;
  }
  return true;
}

export const reading = (move: Move) => (offset: number, into: Uint8Array) => {
  if (!moveAll(offset, into, move)) throw new RangeError('it ends too soon');
};

export const writing = (move: Move) => (offset: number, bytes: Uint8Array) => {
  if (!moveAll(offset, bytes, move)) throw new DOMException('The disk took no more', 'QuotaExceededError');
};

export function savedFile(bytes: Uint8Array): SyncFile {
  const refuse = () => {
    throw new Error('A saved file is only read');
  };
  const copy: Move = (rest, at) => {
    const found = bytes.subarray(at, at + rest.length);
    rest.set(found);
    return found.length;
  };
  return { size: () => bytes.length, read: reading(copy), write: refuse, truncate: refuse, flush: refuse };
}
