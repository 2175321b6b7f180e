// Keeping the page's own work out of a transaction that the visitor has begun.

import type { Database } from 'headrace';

import { PAGE_SETTINGS } from './database.js';

/** The start of the names of tables that the page makes for a moment, and does not list. */
export const SCRATCH_PREFIX = '_playground_';

export const scratchName = (): string => SCRATCH_PREFIX + crypto.getRandomValues(new Uint32Array(2)).join('_');

/** A second BEGIN would tell, but would fail the visitor's transaction. So this looks whether a write is committed. */
export async function checkNoTransaction(db: Database): Promise<void> {
  const name = scratchName();
  const settings = { ...PAGE_SETTINGS, readonly: 1, read_uncommitted: 0 };
  await db.exec(`CREATE TEMPORARY TABLE ${name} (n UInt8)`);
  try {
    const committed = await db.query(`SELECT name FROM system.tables WHERE name = '${name}'`, { settings });
    if (committed.rowCount === 0) throw new Error('A transaction is open. Run COMMIT or ROLLBACK first.');
  } finally {
    await db.exec(`DROP TABLE ${name}`);
  }
}
