// The files of a saved or persistent database. The engine reads and writes them without waiting.

export interface SyncFile {
  size(): number;
  read(offset: number, into: Uint8Array): void;
  write(offset: number, bytes: Uint8Array): void;
  truncate(size: number): void;
  flush(): void;
}

/** Nobody else can open it until it is closed. */
export interface Store {
  files: SyncFile[];
  close(): void;
}

export const STORE_FILES = ['log-a', 'log-b'];

/** A platform may move fewer bytes than it was asked to. It says why when it is asked for the rest. */
export function moveAll(offset: number, bytes: Uint8Array, move: (rest: Uint8Array, at: number) => number): void {
  for (let done = 0; done < bytes.length;) {
    const count = move(bytes.subarray(done), offset + done);
    // In a private window, Chromium answers a full quota with its error number, as a huge count.
    if (count === 0 || count > bytes.length - done)
      throw new DOMException('The disk took no more', 'QuotaExceededError');
    done += count;
  }
}

export function savedFile(bytes: Uint8Array): SyncFile {
  const refuse = () => {
    throw new Error('A saved file is only read');
  };
  return {
    size: () => bytes.length,
    read: (offset, into) => into.set(bytes.subarray(offset, offset + into.length)),
    write: refuse,
    truncate: refuse,
    flush: refuse,
  };
}
