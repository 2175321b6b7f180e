// The page's one database: in memory, or kept in the browser's storage.

import { signal } from '@preact/signals';
import { type Database, deleteDatabase, type Info, open } from 'headrace';

import { asError, counted } from '../format.js';
import { stored } from './stored.js';
import { notify } from './tasks.js';

const STORE = 'headrace-playground';

const wantsKeeping = stored('keep-tables', false);

export const engine = signal<Info | Error | undefined>(undefined);
export const isKept = signal(false);
export const isSwitching = signal(false);
/** Counts the changes of the kept database, which other tabs make too. */
export const keptChanges = signal(0);

const CHANGE_PAUSE_MS = 300;

async function openKept(from?: Uint8Array): Promise<Database> {
  const db = await open({ persist: STORE, from });
  db.watch('SELECT count() FROM system.tables', () => {
    keptChanges.value++;
    return new Promise((resolve) => setTimeout(resolve, CHANGE_PAUSE_MS));
  });
  isKept.value = true;
  return db;
}

async function openFirst(): Promise<Database> {
  if (!wantsKeeping.value) return open();
  try {
    return await openKept();
  } catch (thrown) {
    notify('Your kept tables could not be opened, so this tab starts without them', thrown);
    return open();
  }
}

let current = openFirst();
current.then(
  (db) => (engine.value = db.info),
  (thrown) => (engine.value = asError(thrown)),
);

export const database = (): Promise<Database> => current;

async function dropEverything(db: Database): Promise<void> {
  const databases = await db.sql<{ name: string }>`SELECT name FROM system.databases WHERE name != 'system'`;
  await db.exec('USE default');
  for (const { name } of databases.filter(({ name }) => name !== 'default')) {
    await db.exec('DROP DATABASE {name:Identifier}', { params: { name } });
  }
  for (const { name } of await db.sql<{ name: string }>`SELECT name FROM system.tables WHERE database = 'default'`) {
    await db.exec('DROP TABLE IF EXISTS {name:Identifier}', { params: { name } });
  }
}

/** Another tab may have kept tables since this one started. They go only if the visitor agrees. */
async function emptyStore(): Promise<boolean> {
  const db = await open({ persist: STORE, threads: 1 });
  try {
    const { length } = await db.sql`SELECT name FROM system.tables WHERE database != 'system'`;
    if (length > 0 && !confirm(`Replace the ${counted(length, 'table')} that another tab has kept?`)) return false;
    await dropEverything(db);
    return true;
  } finally {
    await db.close();
  }
}

async function moveTables(old: Database, keeps: boolean): Promise<Database> {
  if (keeps && !(await emptyStore())) return old;
  const from = await old.save();
  const db = await (keeps ? openKept(from) : open({ from }));
  await old.close();
  isKept.value = keeps;
  try {
    if (!keeps) await deleteDatabase(STORE);
    wantsKeeping.value = keeps;
  } catch (thrown) {
    notify('This tab now has its own tables, but the kept copy stays', thrown);
  }
  return db;
}

/** Moves the tables into the browser's storage, or out of it. If that fails, they stay where they were. */
export async function keepTables(keeps: boolean): Promise<void> {
  if (isSwitching.value) return;
  isSwitching.value = true;
  current = current.then((old) =>
    moveTables(old, keeps).catch((thrown) => {
      notify(keeps ? 'The tables could not be kept' : 'The tables are still kept', thrown);
      return old;
    }),
  );
  await current.finally(() => (isSwitching.value = false));
}
