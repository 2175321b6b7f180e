// What all loads share: free names for their tables, settings that the session cannot disturb, and progress.

import type { Database, Progress } from 'headrace';

import { counted, shortCount } from '../format.js';
import { PAGE_SETTINGS } from './database.js';
import { tables } from './schema.js';
import type { Task } from './tasks.js';

/** Names of tables that do not exist yet, but will. */
export const claimedNames = new Set<string>();

/** The standard dialect finds a table by its name in another letter case too. */
export function isTaken(name: string): boolean {
  const taken = [...claimedNames, ...tables.value.map((table) => table.label)];
  return taken.some((other) => other.toLowerCase() === name.toLowerCase());
}

export function freeName(fileName: string): string {
  const stem = fileName
    .replace(/\.\w+(\.gz|\.zst)?$/, '')
    .replace(/[^\p{L}\p{N}]+/gu, '_')
    .replace(/^_|_$/g, '')
    .replace(/^(?=\d|$)/, 't_');
  let name = stem;
  for (let copy = 2; isTaken(name); copy++) name = `${stem}_${copy}`;
  return name;
}

/** Settings that read a file the same way whatever the visitor has `SET`, the dialect included. */
export async function fileDefaults(db: Database): Promise<Record<string, string>> {
  const result = await db.query<{ name: string; initial: string }>(
    `SELECT name, "default" AS initial FROM system.settings
    WHERE changed AND match(name, '^(input_format_|format_csv_|schema_inference_)') AND NOT match(name, '_max_')`,
    { settings: { ...PAGE_SETTINGS, dialect: 'standard' } },
  );
  return { dialect: 'standard', ...Object.fromEntries(result.rows().map(({ name, initial }) => [name, initial])) };
}

export function loadProgress({ rowsRead, bytesRead, totalRows }: Progress, size: number): Task['progress']['value'] {
  const share = totalRows > 0 ? rowsRead / totalRows : bytesRead / size;
  // A compressed file gives more bytes than it has.
  return { share: share <= 1 ? share : undefined, detail: counted(rowsRead, 'row', shortCount) };
}
