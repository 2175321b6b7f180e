// The uploads that wait for the import dialog, and importing them.

import { signal } from '@preact/signals';
import type { LoadResult } from 'headrace';

import { appendAndRun } from '../editor/editor.js';
import { counted } from '../format.js';
import type { Upload } from '../state/dropped.js';
import { claimedNames, freeName } from '../state/files.js';
import { quoteName, schemaChanged } from '../state/schema.js';
import { notifyInDetail, runTask } from '../state/tasks.js';
import { tab } from '../state/view.js';
import type { Choices } from './choices.js';
import { loadAs } from './loading.js';
import { type Message, reworded } from './messages.js';

const MOST_NOTES = 10;

export interface Import {
  upload: Upload;
  choices: Choices;
  /** The table's name, if the visitor gave one. */
  name?: string;
  /** Why an attempt failed. */
  refusal?: unknown;
}

export const waiting = signal<Import[]>([]);

export function addFiles(uploads: Upload[]): void {
  waiting.value = [...waiting.value, ...uploads.map((upload) => ({ upload, choices: {} }))];
}

/** What was left out of the files, or found in them. */
export function notesOf({ notes = [] }: LoadResult): Message[] {
  const shown = notes.slice(0, MOST_NOTES).map(({ file, message }) => reworded(file ? `${file}: ${message}` : message));
  return notes.length > MOST_NOTES ? [...shown, { text: `And ${notes.length - MOST_NOTES} more`, advised: [] }] : shown;
}

function tellLeftOut({ name }: Upload, result: LoadResult): void {
  const lines = notesOf(result).map((note) => note.text);
  if (result.skippedCount > 0) lines.unshift(`Skipped ${counted(result.skippedCount, 'bad row')}`);
  if (lines.length > 0) notifyInDetail(`Loaded ${name}`, lines.join('\n'));
}

/** Gives the new table's name. A file that is refused goes back to the dialog. */
function importOne(entry: Import, wasPreviewed: boolean): Promise<string | undefined> {
  const { upload, choices, name = freeName(upload.name) } = entry;
  claimedNames.add(name);
  return runTask(
    `Loading ${upload.name}`,
    async (task) => {
      try {
        const result = await loadAs(name, upload, choices, task);
        if (!wasPreviewed) tellLeftOut(upload, result);
        await schemaChanged();
        return name;
      } catch (refusal) {
        if (!task.stop.signal.aborted) waiting.value = [...waiting.value, { ...entry, refusal }];
        return undefined;
      } finally {
        claimedNames.delete(name);
      }
    },
    { isImport: true },
  );
}

/** Imports the first that waits as `first` has it, and with `all` the others as they are inferred. Shows the last. */
export async function startImport(
  first: Import,
  { wasPreviewed, all }: { wasPreviewed: boolean; all: boolean },
): Promise<void> {
  const others = waiting.value.slice(1);
  waiting.value = all ? [] : others;
  const names = await Promise.all([
    importOne(first, wasPreviewed),
    ...(all ? others : []).map((other) => importOne(other, false)),
  ]);
  const last = names.filter((name) => name !== undefined).at(-1);
  if (last === undefined) return;
  tab.value = 'Table';
  await appendAndRun(`SELECT * FROM ${quoteName(last)} LIMIT 1000`);
}
