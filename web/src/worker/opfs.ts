// A persistent database and temporary files, in the origin's private file system.

import { reading, type Store, STORE_FILES, type SyncFile, writing } from './store.js';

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

/** The worker of a tab that has gone lets go of its files a while after the tab has let go of its lock. */
const HANDOVER_MS = 20_000;
const RETRY_MS = 25;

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
  read: reading((rest, at) => access.read(rest, { at })),
  write: writing((rest, at) => access.write(rest, { at })),
  truncate: (size) => access.truncate(size),
  flush: () => access.flush(),
});

async function topFolder(name: string): Promise<FileSystemDirectoryHandle> {
  const root = await navigator.storage.getDirectory().catch((cause: unknown) => {
    throw new Error('the browser refuses its origin private file system (OPFS), as in a private window', { cause });
  });
  return root.getDirectoryHandle(name, { create: true });
}

export async function openOpfsTemporary(attempts = 3): Promise<Store> {
  const [folder, name] = [await topFolder('headrace-temporary'), crypto.randomUUID()];
  const remove = (file: string) => folder.removeEntry(file).catch(() => {});
  // What a crash has left. A file that a live tab has open cannot be removed.
  const others: string[] = [];
  for await (const other of (folder as unknown as { keys(): AsyncIterable<string> }).keys()) others.push(other);
  await Promise.all(others.map(remove));
  try {
    const file = (await folder.getFileHandle(name, { create: true })) as WorkerFileHandle;
    const access = await file.createSyncAccessHandle();
    return { files: [fileOf(access)], close: () => (access.close(), remove(name)) };
  } catch (thrown) {
    // Another tab may have removed the file before it was open.
    if (attempts > 1) return openOpfsTemporary(attempts - 1);
    throw thrown;
  }
}

/** The page holds the database's lock. */
export async function openOpfsStore(name: string): Promise<Store> {
  const accesses: Access[] = [];
  const close = () => accesses.forEach((access) => access.close());
  try {
    const all = await topFolder('headrace');
    const folder = await all.getDirectoryHandle(encodeURIComponent(name), { create: true });
    for (const file of STORE_FILES) accesses.push(await accessOf(await folder.getFileHandle(file, { create: true })));
  } catch (thrown) {
    close();
    throw thrown;
  }
  return { files: accesses.map(fileOf), close };
}
