// Making a write on a server behave as it does in the engine: done when its call resolves, and never dropped.

import { pause } from '../pause.js';
import { stringList } from './quoting.js';
import type { Search, Session } from './session.js';
import { namesOf, type Statement } from './statements.js';
import { isWord } from './tokens.js';

/** A replicated table takes a second insert of the same rows for a retry, unless it is told not to. */
const KEEPING_REPEATS: Search = [
  ['insert_deduplicate', '0'],
  ['deduplicate_insert', 'disable'],
  ['deduplicate_insert_select', 'disable'],
];
/** 2 waits for every replica, any of which may answer the next call. */
const WAITING: Search = [
  ['mutations_sync', '2'],
  ['lightweight_deletes_sync', '2'],
  ['wait_for_async_insert', '1'],
];
const MUTATION_POLL_MS = 50;

/** Those that this server has, and that the app has not set otherwise. */
export async function writeSettings(session: Session, given: Search): Promise<Search> {
  const all = [...KEEPING_REPEATS, ...WAITING];
  const known = (session.server.writeSettings ??= (
    await session.rows(`SELECT name FROM system.settings WHERE name IN (${stringList(all.map(([name]) => name))})`)
  ).flat() as string[]);
  const wantsDeduplication = given.some(([name]) => /^(insert_deduplicat|deduplicate_insert)/.test(name));
  return (wantsDeduplication ? WAITING : all).filter(([name]) => known.includes(name));
}

/** A server before version 20 has no setting that waits for them. */
export async function awaitMutations(session: Session, statement: Statement): Promise<void> {
  if (!isWord(statement.tokens[0], 'ALTER') || session.server.writeSettings?.includes('mutations_sync')) return;
  const unfinished = `SELECT 1 FROM system.mutations WHERE NOT is_done AND lowerUTF8(table) IN (${stringList(namesOf(statement))})`;
  while ((await session.rows(unfinished)).length > 0) await pause(MUTATION_POLL_MS, session.signal);
}
