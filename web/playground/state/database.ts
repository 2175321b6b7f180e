// The page's one database: in memory, or kept in the browser's storage.

import { signal } from '@preact/signals';
import { type Database, type Info, open, type OpenOptions } from 'headrace';

import { asError } from '../format.js';
import { onStoredByOtherTab, readStored, stored } from './stored.js';
import { notify } from './tasks.js';

export const STORE = 'headrace-playground';

/** The visitor's `SET` must not cut short or change what the page asks for itself. */
export const PAGE_SETTINGS = { limit: 0, offset: 0 };

const readHasStore = () => readStored<boolean>('keep-tables') ?? false;

/** Whether the browser has kept tables. A tab that was open before they were kept does not share them. */
export const hasStore = signal(readHasStore());
onStoredByOtherTab('keep-tables', () => (hasStore.value = readHasStore()));

export const preferredDialect = stored<Info['dialect']>('dialect', 'standard');

export const engine = signal<Info | Error | undefined>(undefined);
export const isKept = signal(false);
/** Counts the changes of the kept database, which other tabs make too. */
export const keptChanges = signal(0);

const CHANGE_PAUSE_MS = 300;

function adopt(db: Database): Database {
  engine.value = db.info;
  isKept.value = db.info.storage !== undefined;
  if (isKept.value) {
    db.watch('SELECT count() FROM system.tables', () => {
      keptChanges.value++;
      return new Promise((resolve) => setTimeout(resolve, CHANGE_PAUSE_MS));
    });
  }
  return db;
}

async function openFirst(): Promise<Database> {
  const options: OpenOptions = { settings: { dialect: preferredDialect.value } };
  if (!hasStore.value) return open(options);
  try {
    return await open({ ...options, persist: STORE });
  } catch (thrown) {
    notify('Your kept tables could not be opened, so this tab starts without them', thrown);
    return open(options);
  }
}

let current = openFirst().then(adopt);
current.catch((thrown) => (engine.value = asError(thrown)));

export const database = (): Promise<Database> => current;

/** Calls that are made meanwhile wait for the database that `move` gives. It must not throw. */
export async function replaceDatabase(move: (old: Database) => Promise<Database>): Promise<void> {
  current = current.then(async (old) => {
    const db = await move(old);
    return db === old ? old : adopt(db);
  });
  await current;
}

/** The rows of a query that the page makes for itself. */
export async function rowsOf<T>(db: Database, sql: string): Promise<T[]> {
  return (await db.query<T>(sql, { settings: PAGE_SETTINGS })).rows();
}
