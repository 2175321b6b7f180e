// `db.transaction`. The engine's transaction takes in every call of its session, so the others are held back here.

import type { Request } from '../protocol.js';
import type { Database } from './database.js';

/** What the function of `db.transaction` makes its calls on. */
export type Transaction = Pick<
  Database,
  | 'exec'
  | 'query'
  | 'sql'
  | 'stream'
  | 'queryText'
  | 'queryBytes'
  | 'streamBytes'
  | 'profile'
  | 'insert'
  | 'load'
  | 'info'
>;

/** With these a query sees only what has been committed. */
export const COMMITTED_ONLY: [string, string][] = [
  ['readonly', '1'],
  ['read_uncommitted', '0'],
];

/** When in doubt, it is not. */
const isPlainSelect = (sql: string) =>
  /^[\s(]*(SELECT|WITH|FROM)\b/i.test(sql) && !/;\s*\S|\b(INSERT|UPDATE|DELETE|MERGE|nextval|setval)\b/i.test(sql);

/** The request as it may run while another call's transaction is open, if it may. */
export function besideTransaction(request: Request): Request | undefined {
  if (request.kind === 'query' && isPlainSelect(request.query.sql)) {
    return { ...request, query: { ...request.query, settings: [...request.query.settings, ...COMMITTED_ONLY] } };
  }
  return ['watch', 'file', 'save'].includes(request.kind) ? request : undefined;
}

export async function allOrNothing<T>(tx: Transaction, task: (tx: Transaction) => T | Promise<T>): Promise<T> {
  await tx.exec('BEGIN');
  try {
    const result = await task(tx);
    // The task may have caught the error of a write, or not have waited for it.
    await tx.exec('COMMIT', { settings: { throw_on_commit_of_failed_transaction: true } });
    return result;
  } catch (thrown) {
    // It fails only if the database has gone, and the transaction with it.
    await tx.exec('ROLLBACK').catch(() => {});
    throw thrown;
  }
}
