// The browser's storage, as the page sees it.

import { leaderLock, usersLock } from './locks.js';

/** The page before a reload lets go a moment after the next one has started. */
const LOCK_WAIT_MS = 2000;
const RETRY_MS = 25;
const MOST_RETRIES = 400;

/** Asks the browser not to evict the origin's files, unless it would ask the user, as Firefox does. */
export async function keepStorage(): Promise<'persistent' | 'best-effort'> {
  const { storage, userAgent } = navigator;
  try {
    // Workers have no `persist`.
    const isKept = (await storage.persisted()) || (!userAgent.includes('Firefox/') && (await storage.persist()));
    if (isKept) return 'persistent';
  } catch {
    // The database opens all the same.
  }
  return 'best-effort';
}

async function removeFolder(name: string): Promise<void> {
  for (let retries = 0; ; retries++) {
    try {
      const all = await (await navigator.storage.getDirectory()).getDirectoryHandle('headrace');
      return await all.removeEntry(encodeURIComponent(name), { recursive: true });
    } catch (thrown) {
      const { name: type } = thrown as Error;
      if (type === 'NotFoundError') return;
      // The worker of a tab that has just gone may still have the files open.
      if (type !== 'NoModificationAllowedError' || retries === MOST_RETRIES) throw thrown;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

export async function deleteFromOpfs(name: string): Promise<void> {
  const signal = AbortSignal.timeout(LOCK_WAIT_MS);
  try {
    await navigator.locks.request(usersLock(name), { signal }, () =>
      navigator.locks.request(leaderLock(name), { signal }, () => removeFolder(name)),
    );
  } catch (thrown) {
    const isOpen = ['TimeoutError', 'AbortError'].includes((thrown as Error).name);
    throw isOpen ? new Error('it is open, in this tab or another. Close it there first') : thrown;
  }
}
