// The editor's text, and the queries that were run or written before. Each tab has its own text, and all share the history.

import { signal } from '@preact/signals';

import { ask } from './questions.js';
import { onStoredByOtherTab, readStored, writeStored } from './stored.js';

/** Of runs, and as many of drafts, so that no number of runs pushes a draft out. */
const MOST_ENTRIES = 100;
/** Longer scripts are mostly pasted data, which would crowd everything else out of the browser's storage. */
const LONGEST_SQL = 20_000;
const DRAFT = 'Draft';

export interface PastQuery {
  sql: string;
  at: number;
  /** How it ended, in a few words. */
  outcome: string;
}

const storedHistory = () => readStored<PastQuery[]>('history');

export const pastQueries = signal(storedHistory() ?? []);
onStoredByOtherTab('history', () => (pastQueries.value = storedHistory() ?? []));

const isDraft = (past: PastQuery) => past.outcome === DRAFT;

/** Text that the browser's storage had no room for, and that would go with the page. */
export const unstored = { draft: false, history: false };

/** Starts from what is stored, since a tab that was asleep has missed the others' changes. */
function changeHistory(change: (entries: PastQuery[]) => PastQuery[]): void {
  const entries = change((unstored.history ? undefined : storedHistory()) ?? pastQueries.peek());
  const drafts = entries.filter(isDraft);
  const runs = entries.filter((past) => !isDraft(past));
  const surplus = new Set([...drafts.slice(MOST_ENTRIES), ...runs.slice(MOST_ENTRIES)]);
  pastQueries.value = entries.filter((past) => !surplus.has(past));
  unstored.history = !writeStored('history', pastQueries.peek());
}

export const hasDrafts = (): boolean => pastQueries.value.some(isDraft);

export function remember(sql: string, outcome: string): void {
  if (sql.length > LONGEST_SQL) return;
  changeHistory((entries) => [{ sql, at: Date.now(), outcome }, ...entries.filter((past) => past.sql !== sql)]);
}

export async function clearHistory(): Promise<void> {
  const text = 'This erases the queries and the drafts of all tabs. The text in the editor stays.';
  if (await ask({ title: 'Clear the history?', text, action: 'Clear' })) changeHistory(() => []);
}

const bare = (sql: string) => sql.trim().replace(/;$/, '');

/** Gives whether the history lacked it. */
function rememberDraft(sql: string): boolean {
  let isNew = false;
  changeHistory((entries) => {
    isNew = bare(sql) !== '' && !entries.some((past) => bare(past.sql) === bare(sql));
    return isNew ? [{ sql, at: Date.now(), outcome: DRAFT }, ...entries] : entries;
  });
  return isNew;
}

/** A new tab starts with the text that was last edited in any. */
export const draft = signal(readStored<string>('draft', 'sessionStorage') ?? readStored<string>('draft') ?? '');

/** What this page last stored for new tabs. Any other text in that place may be the only copy of another tab's. */
let lastShared: string | undefined;
let previous = draft.peek();

function storeDraft(sql: string): void {
  writeStored('draft', sql, 'sessionStorage');
  if (sql === previous) return;
  previous = sql;
  const shared = readStored<string>('draft') ?? '';
  if (shared !== lastShared) {
    // The other tab put this one's text in the history, where it is now out of date.
    changeHistory((entries) => entries.filter((past) => !(isDraft(past) && past.sql === lastShared)));
    rememberDraft(shared);
  }
  unstored.draft = !writeStored('draft', sql);
  if (!unstored.draft) lastShared = sql;
}

draft.subscribe(storeDraft);

/** For before the editor's text is replaced. Gives whether it has become a draft in the history. */
export function setDraftAside(): boolean {
  lastShared = undefined;
  return rememberDraft(draft.peek());
}
