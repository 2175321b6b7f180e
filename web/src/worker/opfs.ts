// A persistent database in the origin's private file system.

import { moveAll, type Store, STORE_FILES, type SyncFile } from './store.js';

/** TypeScript has these only among the types of workers, which clash with those of pages. */
interface Access {
  getSize(): number;
  read(into: Uint8Array, options: { at: number }): number;
  write(bytes: Uint8Array, options: { at: number }): number;
  truncate(size: number): void;
  flush(): void;
  close(): void;
}
type WorkerFileHandle = FileSystemFileHandle & { createSyncAccessHandle(): Promise<Access> };

/** The page before a reload lets go a moment after the next one has started. */
const HANDOVER_MS = 2000;
const RETRY_MS = 25;

/** Gives the function that releases it. */
function lock(name: string): Promise<() => void> {
  return new Promise((resolve, reject) => {
    const hold = () => new Promise<void>((release) => resolve(release));
    navigator.locks
      .request(`headrace/${name}`, { signal: AbortSignal.timeout(HANDOVER_MS) }, hold)
      .catch(() => reject(new Error('it is open in another tab, or elsewhere in this one. Close it there first')));
  });
}

async function accessOf(file: FileSystemFileHandle): Promise<Access> {
  for (let waited = 0; ; waited += RETRY_MS) {
    try {
      return await (file as WorkerFileHandle).createSyncAccessHandle();
    } catch (thrown) {
      if ((thrown as Error).name !== 'NoModificationAllowedError' || waited > HANDOVER_MS) throw thrown;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

const fileOf = (access: Access): SyncFile => ({
  size: () => access.getSize(),
  read: (offset, into) => moveAll(offset, into, (rest, at) => access.read(rest, { at })),
  write: (offset, bytes) => moveAll(offset, bytes, (rest, at) => access.write(rest, { at })),
  truncate: (size) => access.truncate(size),
  flush: () => access.flush(),
});

export async function openOpfsStore(name: string): Promise<Store> {
  if (!isSecureContext) throw new Error('browsers keep files only for pages on HTTPS or localhost');
  const [release, accesses] = [await lock(name), new Array<Access>()];
  function close(): void {
    for (const access of accesses) access.close();
    release();
  }
  try {
    const all = await (await navigator.storage.getDirectory()).getDirectoryHandle('headrace', { create: true });
    const folder = await all.getDirectoryHandle(encodeURIComponent(name), { create: true });
    for (const file of STORE_FILES) accesses.push(await accessOf(await folder.getFileHandle(file, { create: true })));
  } catch (thrown) {
    close();
    throw thrown;
  }
  return { files: accesses.map(fileOf), close };
}
