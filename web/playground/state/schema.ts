// What the database holds, for the sidebar and for completion.

import { signal } from '@preact/signals';
import type { Field, Info } from 'headrace';

import { database, keptChanges, preferredDialect, rowsOf } from './database.js';
import { SCRATCH_PREFIX } from './transactions.js';

export interface TableInfo {
  /** With its database, unless that is the current one. */
  label: string;
  /** The same, as SQL writes it. */
  reference: string;
  database: string;
  name: string;
  isTemporary: boolean;
  /** Its CREATE statement. */
  definition: string;
  engine: string;
  rows: number | null;
  bytes: number | null;
  columns: Field[];
}

export const tables = signal<TableInfo[]>([]);
export const memory = signal<{ used: number; limit?: number } | undefined>(undefined);
export const timezone = signal('UTC');
export const dialect = signal<Info['dialect']>(preferredDialect.peek());

/** Words that would be read as syntax where a name is expected. */
const RESERVED = /^(all|and|array|case|distinct|false|from|inf|interval|nan|not|null|or|select|top|true|where|with)$/i;

export function quoteName(name: string): string {
  return /^[a-z_]\w*$/i.test(name) && !RESERVED.test(name) ? name : `\`${name.replace(/[\\`]/g, '\\$&')}\``;
}

interface TableRow extends Pick<TableInfo, 'database' | 'name' | 'definition' | 'engine' | 'rows' | 'bytes'> {
  isNear: boolean | number;
}

export async function refreshSchema(): Promise<void> {
  const db = await database();
  const [tableRows, columns, [session], usage] = await Promise.all([
    rowsOf<TableRow>(
      db,
      `SELECT database, name, create_table_query AS definition, engine, total_rows AS rows, total_bytes AS bytes,
        is_temporary OR database = currentDatabase() AS isNear
      FROM system.tables WHERE database != 'system' AND NOT startsWith(name, '${SCRATCH_PREFIX}')
      ORDER BY isNear DESC, database, name`,
    ),
    rowsOf<Field & { database: string; table: string }>(db, 'SELECT database, table, name, type FROM system.columns'),
    rowsOf<{ zone: string; dialect: Info['dialect'] }>(
      db,
      "SELECT timezone() AS zone, value AS dialect FROM system.settings WHERE name = 'dialect'",
    ),
    db.memory(),
  ]);
  tables.value = tableRows.map(({ isNear, ...table }) => {
    const path = isNear ? [table.name] : [table.database, table.name];
    return {
      ...table,
      label: path.join('.'),
      reference: path.map(quoteName).join('.'),
      isTemporary: table.database === '',
      columns: columns.filter((column) => column.database === table.database && column.table === table.name),
    };
  });
  timezone.value = session.zone;
  dialect.value = session.dialect;
  memory.value = usage;
}

/** For after a change. If the engine is gone, the change itself has said so. */
export const schemaChanged = (): Promise<void> => refreshSchema().catch(console.warn);

/** The same as `SET dialect` in the editor. */
export async function setDialect(name: Info['dialect']): Promise<void> {
  await (await database()).exec(`SET dialect = '${name}'`);
  await schemaChanged();
}

keptChanges.subscribe((count) => void (count > 0 && schemaChanged()));
