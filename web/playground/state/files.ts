// Making tables of the visitor's files.

import type { Progress } from 'headrace';

import { counted, shortCount } from '../format.js';
import { database } from './database.js';
import { schemaChanged, tables } from './schema.js';
import { runTask, type Task } from './tasks.js';

/** Names of tables that do not exist yet, but will. */
export const claimedNames = new Set<string>();

/** A file never adds to, or replaces, a table that is there. */
function freeName(fileName: string): string {
  const stem = fileName
    .replace(/\.\w+(\.gz|\.zst)?$/, '')
    .replace(/[^\p{L}\p{N}]+/gu, '_')
    .replace(/^_|_$/g, '')
    .replace(/^(?=\d|$)/, 't_');
  const isTaken = (name: string) => claimedNames.has(name) || tables.value.some((table) => table.name === name);
  let name = stem;
  for (let copy = 2; isTaken(name); copy++) name = `${stem}_${copy}`;
  return name;
}

export function loadProgress({ rowsRead, bytesRead, totalRows }: Progress, size: number): Task['progress']['value'] {
  const share = totalRows > 0 ? rowsRead / totalRows : bytesRead / size;
  // A compressed file gives more bytes than it has.
  return { share: share <= 1 ? share : undefined, detail: counted(rowsRead, 'row', shortCount) };
}

/** Gives the new table's name. */
export function loadFile(file: File): Promise<string | undefined> {
  return runTask(`Loading ${file.name}`, async ({ progress, stop }) => {
    const db = await database();
    await schemaChanged();
    const name = freeName(file.name);
    claimedNames.add(name);
    try {
      const onProgress = (read: Progress) => (progress.value = loadProgress(read, file.size));
      await db.load(name, file, { signal: stop.signal, onProgress });
      await schemaChanged();
      return name;
    } finally {
      claimedNames.delete(name);
    }
  });
}
