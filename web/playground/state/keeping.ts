// Moving the tables into the browser's storage, and out of it. If a move fails, they stay where they were.

import { signal } from '@preact/signals';
import { type Database, deleteDatabase, HeadraceError, open, type OpenOptions } from 'headrace';

import { counted } from '../format.js';
import { hasStore, replaceDatabase, rowsOf, STORE } from './database.js';
import { addToKept } from './merging.js';
import { ask } from './questions.js';
import { dialect, schemaChanged, tables } from './schema.js';
import { writeStored } from './stored.js';
import { dismiss, notices, notify } from './tasks.js';
import { checkNoTransaction } from './transactions.js';
import { listed, ownTables } from './unkept.js';

const NOT_KEPT = 'This tab’s tables are not kept';
const STILL_KEPT = 'The tables are still kept';

export const isSwitching = signal(false);

function setHasStore(isSo: boolean): void {
  hasStore.value = isSo;
  if (writeStored('keep-tables', isSo) || !isSo) return;
  notify('Switch keeping on again after a reload', 'The browser has kept the tables, but could not store the switch.');
}

/** The options that open another database with the same settings. */
async function sameSession(db: Database): Promise<OpenOptions> {
  const changed = await rowsOf<{ name: string; value: string }>(
    db,
    "SELECT name, value FROM system.settings WHERE changed AND name != 'readonly'",
  );
  return {
    settings: { ...Object.fromEntries(changed.map(({ name, value }) => [name, value])), dialect: dialect.value },
  };
}

async function startKeeping(old: Database): Promise<Database> {
  const options = { ...(await sameSession(old)), persist: STORE };
  const store = await open(options);
  let kept = store;
  try {
    if ((await rowsOf(store, "SELECT name FROM system.tables WHERE database != 'system'")).length > 0) {
      await addToKept(old, store, ownTables.value);
    } else {
      kept = await open({ ...options, from: await old.save() });
      await store.close();
    }
  } catch (thrown) {
    await store.close();
    throw thrown;
  }
  setHasStore(true);
  await old.close();
  return kept;
}

async function stopKeeping(old: Database): Promise<Database> {
  const options = await sameSession(old);
  const copy = await open({ ...options, from: await old.save() });
  await old.close();
  try {
    await deleteDatabase(STORE);
  } catch (thrown) {
    const isInUse = thrown instanceof HeadraceError && thrown.message.includes('it is open');
    const advice = 'Another tab is using them. Close that tab, and then switch keeping off here.';
    notify(STILL_KEPT, isInUse ? advice : thrown);
    const kept = await open({ ...options, persist: STORE }).catch(() => copy);
    if (kept !== copy) await copy.close();
    return kept;
  }
  setHasStore(false);
  return copy;
}

async function isAgreed(keeps: boolean): Promise<boolean> {
  await schemaChanged();
  const temporary = tables.value.filter((table) => table.isTemporary);
  const loss = temporary.length > 0 ? `Temporary tables are dropped: ${listed(temporary)}.` : '';
  if (keeps) return !loss || ask({ title: 'Keep the tables?', text: loss, action: 'Drop and keep' });
  const lasting = counted(tables.value.length - temporary.length, 'table');
  const text = `This erases the browser’s copy of ${lasting}. You can use them until this tab is closed or reloaded.`;
  return ask({ title: 'Stop keeping tables?', text: `${text} ${loss}`, action: 'Erase the kept copy' });
}

/** `beforeMove` stops whatever still uses the old database. */
export async function keepTables(keeps: boolean, beforeMove: () => void): Promise<void> {
  if (isSwitching.value) return;
  isSwitching.value = true;
  try {
    if (!(await isAgreed(keeps))) return;
    beforeMove();
    notices.value.filter(({ title }) => title === NOT_KEPT || title === STILL_KEPT).forEach(dismiss);
    await replaceDatabase(async (old) => {
      try {
        // A saved database lacks the changes of an open transaction.
        await checkNoTransaction(old);
        return await (keeps ? startKeeping(old) : stopKeeping(old));
      } catch (thrown) {
        notify(keeps ? NOT_KEPT : STILL_KEPT, thrown);
        return old;
      }
    });
    await schemaChanged();
  } finally {
    isSwitching.value = false;
  }
}
