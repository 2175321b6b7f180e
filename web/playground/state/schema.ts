// What the database holds, for the sidebar and for completion.

import { signal } from '@preact/signals';
import type { Field } from 'headrace';

import { database, keptChanges } from './database.js';

export interface TableInfo {
  /** With its database, unless that is the current one. */
  label: string;
  /** The same, as SQL writes it. */
  reference: string;
  name: string;
  engine: string;
  rows: number | null;
  bytes: number | null;
  columns: Field[];
}

export const tables = signal<TableInfo[]>([]);
export const memory = signal<{ used: number; limit?: number } | undefined>(undefined);
export const timezone = signal('UTC');

/** Words that would be read as syntax where a name is expected. */
const RESERVED = /^(all|and|array|case|distinct|false|from|inf|interval|nan|not|null|or|select|top|true|where|with)$/i;

export function quoteName(name: string): string {
  return /^[a-z_]\w*$/i.test(name) && !RESERVED.test(name) ? name : `\`${name.replace(/[\\`]/g, '\\$&')}\``;
}

interface TableRow extends Pick<TableInfo, 'name' | 'engine' | 'rows' | 'bytes'> {
  database: string;
  isNear: number;
}

export async function refreshSchema(): Promise<void> {
  const db = await database();
  const [tableRows, columns, [session], usage] = await Promise.all([
    db.sql<TableRow>`
      SELECT database, name, engine, total_rows AS rows, total_bytes AS bytes,
        is_temporary OR database = currentDatabase() AS isNear
      FROM system.tables WHERE database != 'system' ORDER BY isNear DESC, database, name`,
    db.sql<Field & { database: string; table: string }>`SELECT database, table, name, type FROM system.columns`,
    db.sql<{ zone: string }>`SELECT timezone() AS zone`,
    db.memory(),
  ]);
  tables.value = tableRows.map(({ database, isNear, ...table }) => {
    const path = isNear ? [table.name] : [database, table.name];
    const own = columns.filter((column) => column.database === database && column.table === table.name);
    return { ...table, label: path.join('.'), reference: path.map(quoteName).join('.'), columns: own };
  });
  timezone.value = session.zone;
  memory.value = usage;
}

/** For after a change. If the engine is gone, the change itself has said so. */
export const schemaChanged = (): Promise<void> => refreshSchema().catch(console.warn);

keptChanges.subscribe((count) => void (count > 0 && schemaChanged()));
