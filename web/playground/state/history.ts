// The editor's text, and the queries that were run before.

import { stored } from './stored.js';

const MOST_ENTRIES = 100;
/** Longer scripts are mostly pasted data, which would crowd everything else out of the browser's storage. */
const LONGEST_SQL = 20_000;

export interface PastQuery {
  sql: string;
  at: number;
  /** How it ended, in a few words. */
  outcome: string;
}

export const draft = stored('draft', '');
export const pastQueries = stored<PastQuery[]>('history', []);

export function remember(sql: string, outcome: string): void {
  if (sql.length > LONGEST_SQL) return;
  const others = pastQueries.value.filter((past) => past.sql !== sql);
  pastQueries.value = [{ sql, at: Date.now(), outcome }, ...others].slice(0, MOST_ENTRIES);
}
