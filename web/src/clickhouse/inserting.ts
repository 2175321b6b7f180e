// `insert` against a server.

import type { EncodedColumn, EncodedRows } from '../protocol.js';
import { readBatch } from '../values/tagged.js';
import { Fault, fault } from './exceptions.js';
import { type InstantWriter, literal } from './literals.js';
import { quotedName } from './quoting.js';
import type { Search, Session } from './session.js';
import { contains, parseType, type Type } from './types.js';

const UNKNOWN_TABLE = 60;

const isoInstant: InstantWriter = (seconds, fraction) =>
  `${new Date(1000 * seconds).toISOString().slice(0, 19)}.${fraction}Z`;

function newType({ name, type, problem }: EncodedColumn): string {
  if (type) return type;
  throw fault('NO_COMMON_TYPE', `Column ${name} has no type: ${problem}. Create the table first`);
}

/** A name has no escapes in hexadecimal, as a value has. */
const tskvName = (name: string) => name.replace(/[\\=\t\n]/g, '\\$&');

/** TSKV names each field, so one that is left out gets the column's default. */
function rowsAsTskv({ columns, batchRows }: EncodedRows, types: Type[], hasWideDates: boolean): Blob {
  const style = { writeInstant: isoInstant, hasWideDates };
  let first = 1;
  const batches = batchRows.map((rows, batch) => {
    const lines = Array.from({ length: rows }, (): string[] => []);
    columns.forEach(({ name, encoding, batches }, index) => {
      const key = `${tskvName(name)}=`;
      readBatch(encoding, batches[batch]).forEach((value, row) => {
        try {
          if (value !== undefined) lines[row].push(key + literal(value, types[index], style));
        } catch (thrown) {
          if (thrown instanceof Fault) thrown.failure.message += ` (row ${first + row}, column ${name})`;
          throw thrown;
        }
      });
    });
    first += rows;
    return new Blob([lines.map((fields) => `${fields.join('\t')}\n`).join('')]);
  });
  return new Blob(batches);
}

export async function insert(session: Session, table: string, rows: EncodedRows): Promise<void> {
  const [target, { columns }] = [quotedName(table), rows];
  const existing = await session.describe(target).catch((thrown) => {
    if (!(thrown instanceof Fault && thrown.failure.code === UNKNOWN_TABLE)) throw thrown;
  });
  if (!existing && columns.length === 0) {
    throw fault(
      'CANNOT_EXTRACT_TABLE_STRUCTURE',
      'The table does not exist, and the rows have no columns to make it from',
    );
  }
  const types = columns.map((column) => {
    const type = existing ? existing.find((field) => field.name === column.name)?.type : newType(column);
    if (type === undefined) throw fault('NO_SUCH_COLUMN_IN_TABLE', `The table ${table} has no column ${column.name}`);
    return parseType(type);
  });
  const body = await session.withDates((hasWideDates) => rowsAsTskv(rows, types, hasWideDates));
  if (!existing) {
    const structure = columns.map((column, index) => `${quotedName(column.name)} ${types[index].text}`);
    await session.execute(`CREATE TABLE ${target} (${structure.join(', ')}) ENGINE = MergeTree ORDER BY tuple()`);
  }
  if (rows.batchRows.length === 0) return;
  const names = columns.map((column) => quotedName(column.name));
  const search: Search = [['query', `INSERT INTO ${target} (${names.join(', ')}) FORMAT TSKV`]];
  if (types.some((type) => contains(type, (part) => part.kind === 'time' && part.width === 8))) {
    search.push(['date_time_input_format', 'best_effort']);
  }
  await session.write(body, search);
}
