// The notes, kept in the browser and shared by its tabs.

import { type Database, open } from 'headrace';
import { HeadraceDialect } from 'headrace/kysely';
import { type Generated, Kysely, type Selectable } from 'kysely';

interface NoteTable {
  id: Generated<number>;
  text: string;
  done: Generated<boolean>;
}

export type Note = Selectable<NoteTable>;

async function openNotes(): Promise<Database> {
  // One thread, so that there is only one build to keep for offline use.
  const db = await open({ persist: 'notes', threads: 1 });
  await new Kysely({ dialect: new HeadraceDialect(db) }).schema
    .createTable('notes')
    .ifNotExists()
    .addColumn('id', 'serial', (column) => column.primaryKey())
    .addColumn('text', 'text', (column) => column.notNull())
    .addColumn('done', 'boolean', (column) => column.notNull().defaultTo(false))
    .execute();
  return db;
}

export const opening = openNotes();
export const kysely = new Kysely<{ notes: NoteTable }>({ dialect: new HeadraceDialect(opening) });
