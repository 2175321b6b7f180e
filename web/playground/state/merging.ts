// Adding a tab's tables to those that another tab has kept. Nothing that is kept is ever replaced.

import type { Database } from 'headrace';

import { PAGE_SETTINGS, rowsOf } from './database.js';
import { quoteName, type TableInfo } from './schema.js';

const pathOf = ({ database, name }: Pick<TableInfo, 'database' | 'name'>) => [database, name].map(quoteName).join('.');

/** A table's definition and rows leave out its views, its counters and the functions that it calls. */
async function uncopiable(db: Database, tables: TableInfo[]): Promise<string[]> {
  const functions = await rowsOf<{ name: string }>(db, "SELECT name FROM system.functions WHERE origin != 'System'");
  const isPlain = ({ engine, definition }: TableInfo) =>
    !/View|Dictionary/.test(engine) && !/\b(nextval\(|(SMALL|BIG)?SERIAL\b|AS IDENTITY\b)/.test(definition);
  return [...tables.filter((table) => !isPlain(table)).map(({ label }) => label), ...functions.map(({ name }) => name)];
}

/** Adds all of them, or none. */
export async function addToKept(source: Database, kept: Database, own: TableInfo[]): Promise<void> {
  const tables = own.filter((table) => !table.isTemporary);
  const existing = await rowsOf<Pick<TableInfo, 'database' | 'name'>>(kept, 'SELECT database, name FROM system.tables');
  const taken = new Set(existing.map(pathOf));
  const clash = tables.find((table) => taken.has(pathOf(table)));
  if (clash) {
    const rename = `RENAME TABLE ${clash.reference} TO ${quoteName(`${clash.name}_2`)}`;
    throw new Error(`Another tab has kept a table named ${clash.label}. Rename this one, and switch again:\n${rename}`);
  }
  const names = await uncopiable(source, tables);
  if (names.length > 0) {
    throw new Error(
      'Another tab has kept tables already. Views, functions and tables that number their rows cannot be added to ' +
        `them: ${names.join(', ')}. Drop these and switch again, or make them anew in another tab.`,
    );
  }
  await kept.transaction(async (tx) => {
    for (const table of tables) {
      const rows = await source.queryBytes(`SELECT * FROM ${pathOf(table)}`, {
        format: 'Native',
        settings: PAGE_SETTINGS,
      });
      const settings = { database: table.database };
      await tx.exec(`CREATE DATABASE IF NOT EXISTS ${quoteName(table.database)}`);
      await tx.exec(table.definition, { settings });
      if (rows.length > 0) await tx.load(table.name, rows, { format: 'Native', settings });
    }
  });
}
