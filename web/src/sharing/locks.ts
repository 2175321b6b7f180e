// The Web Locks that tabs share a database by. A browser releases them when a page goes, however it goes.

/** Its holder runs the engine. The channel of the database's tabs has the same name. */
export const leaderLock = (name: string) => `headrace/${name}`;

/** Each `db` holds it in shared mode, so that nobody deletes the database under it. */
export const usersLock = (name: string) => `headrace-users/${name}`;

export const sessionLock = (key: number) => `headrace-session/${key}`;

/** Resolves when the lock is had, and keeps it until `released` settles. */
export function hold(name: string, mode: LockMode, released: Promise<unknown>): Promise<void> {
  return new Promise((resolve, reject) => {
    navigator.locks.request(name, { mode }, () => (resolve(), released)).catch(reject);
  });
}
