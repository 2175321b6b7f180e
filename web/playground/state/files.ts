// Making tables of the visitor's files.

import type { LoadNote, Progress } from 'headrace';

import { counted, shortCount } from '../format.js';
import { database } from './database.js';
import type { Upload } from './dropped.js';
import { schemaChanged, tables } from './schema.js';
import { notifyInDetail, runTask, type Task } from './tasks.js';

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

const MOST_NOTES = 10;

function described(notes: LoadNote[]): string {
  const lines = notes.slice(0, MOST_NOTES).map(({ file, message }) => (file ? `${file}: ${message}` : message));
  return [...lines, ...(notes.length > MOST_NOTES ? [`And ${notes.length - MOST_NOTES} more`] : [])].join('\n');
}

/** Gives the new table's name. */
export function loadUpload({ name: title, source }: Upload): Promise<string | undefined> {
  return runTask(`Loading ${title}`, async ({ progress, stop }) => {
    const db = await database();
    await schemaChanged();
    const name = freeName(title);
    claimedNames.add(name);
    try {
      const size = [source].flat().reduce((sum, file) => sum + file.size, 0);
      const onProgress = (read: Progress) => (progress.value = loadProgress(read, size));
      const { notes } = await db.load(name, source, { signal: stop.signal, onProgress });
      if (notes) notifyInDetail(`Loaded ${title}`, described(notes));
      await schemaChanged();
      return name;
    } finally {
      claimedNames.delete(name);
    }
  });
}
