// Adding a tab's tables to those that another tab has kept. Nothing that is kept is ever replaced.

import type { Database } from 'headrace';

import { PAGE_SETTINGS, rowsOf } from './database.js';
import { quoteName, type TableInfo } from './schema.js';

const pathOf = ({ database, name }: Pick<TableInfo, 'database' | 'name'>) => [database, name].map(quoteName).join('.');

/** A copy of such a table would compute its values anew, or count from the start. */
const COMPUTED = /\b(nextval\(|(SMALL|BIG)?SERIAL\b|GENERATED\b|MATERIALIZED\b|ALIAS\b)/;

/** Those that a foreign key refers to come before the tables that have it. */
function inOrderOfKeys(tables: TableInfo[]): TableInfo[] {
  const ordered = new Set<TableInfo>();
  const visited = new Set<TableInfo>();
  const visit = (table: TableInfo) => {
    if (visited.has(table)) return;
    visited.add(table);
    tables.filter((other) => table.definition.includes(`REFERENCES ${pathOf(other)} `)).forEach(visit);
    ordered.add(table);
  };
  tables.forEach(visit);
  return [...ordered];
}

/** The names of what is more than a definition and rows. */
async function uncopiable(db: Database, tables: TableInfo[]): Promise<string[]> {
  const functions = await rowsOf<{ name: string }>(db, "SELECT name FROM system.functions WHERE origin != 'System'");
  const isPlain = ({ engine, definition }: TableInfo) => !/View|Dictionary/.test(engine) && !COMPUTED.test(definition);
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
      'Another tab has kept tables already, and only plain tables can be added to them. These are views or ' +
        `functions, or have computed columns: ${names.join(', ')}. Copy any rows that you need with ` +
        'CREATE TABLE … AS SELECT, drop these, and switch again.',
    );
  }
  await kept.transaction(async (tx) => {
    for (const table of inOrderOfKeys(tables)) {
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
