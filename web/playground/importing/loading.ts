// Loading an upload: on trial for its preview, or for good.

import type { LoadOptions, LoadResult, Progress, Transaction } from 'headrace';

import { asError } from '../format.js';
import { Rows } from '../results/rows.js';
import { database, PAGE_SETTINGS } from '../state/database.js';
import type { Upload } from '../state/dropped.js';
import { fileDefaults, loadProgress } from '../state/files.js';
import { quoteName, timezone } from '../state/schema.js';
import type { Task } from '../state/tasks.js';
import { checkNoTransaction, scratchName } from '../state/transactions.js';
import { type Choices, loadOptions } from './choices.js';

const PREVIEW_ROWS = 20;

export interface Preview extends LoadResult {
  rows: Rows;
}

type Watcher = Pick<Task, 'progress' | 'stop'>;

export const sizeOf = ({ source }: Upload): number => [source].flat().reduce((sum, file) => sum + file.size, 0);

/** The rows go to a table whose name nobody else can have, so they never join another table's. */
async function withLoaded<T>(
  upload: Upload,
  choices: Choices,
  { progress, stop }: Watcher,
  finish: (tx: Transaction, table: string, result: LoadResult) => Promise<T>,
): Promise<T> {
  const db = await database();
  await checkNoTransaction(db);
  const size = sizeOf(upload);
  const options: LoadOptions = {
    ...loadOptions(choices, await fileDefaults(db)),
    signal: stop.signal,
    onProgress: (read: Progress) => (progress.value = loadProgress(read, size)),
  };
  const table = scratchName();
  return db.transaction(async (tx) => finish(tx, table, await tx.load(table, upload.source, options)));
}

/** Reads all of the file, so that the types and the counts are those of the import, and keeps nothing. */
export function previewOf(upload: Upload, choices: Choices, watcher: Watcher): Promise<Preview> {
  return withLoaded(upload, choices, watcher, async (tx, table, result) => {
    const head = await tx.query(`SELECT * FROM ${table} LIMIT ${PREVIEW_ROWS}`, {
      exact: { decimals: true },
      settings: { ...PAGE_SETTINGS, max_threads: 1 },
    });
    await tx.exec(`DROP TABLE ${table}`);
    const rows = new Rows([head], timezone.value);
    return { ...result, rows };
  });
}

/** Fails if there is a table of that name by then. */
export function loadAs(name: string, upload: Upload, choices: Choices, watcher: Watcher): Promise<LoadResult> {
  return withLoaded(upload, choices, watcher, async (tx, table, result) => {
    await tx.exec(`RENAME TABLE ${table} TO ${quoteName(name)}`);
    return result;
  });
}

/** A sheet that is refused hides the others. The error for a sheet that cannot exist names them all. */
export async function sheetsMessage(upload: Upload, watcher: Watcher): Promise<string> {
  if (!/\.xls[xm]$/i.test(upload.name)) return '';
  return previewOf(upload, { sheet: '[]' }, watcher).then(
    () => '',
    (thrown: unknown) => asError(thrown).message,
  );
}
