// The options of `load`, which are the engine's settings under shorter names, and its result.

import type { EncodedRows, Output } from '../protocol.js';
import type { CallOptions } from './database.js';
import { clientError } from './error.js';
import { Result } from './result.js';

/** All that concerns the file is inferred unless it is given. */
export interface LoadOptions extends Omit<CallOptions, 'params'> {
  /** `replace` puts the rows in the place of the table's, in one step. The default is `append`. */
  mode?: 'append' | 'replace';
  /** Such as `CSVWithNames` or `Parquet`. */
  format?: string;
  delimiter?: string;
  /** Whether the first row names the columns. */
  header?: boolean;
  /** The lines to skip at the start of CSV or TSV. */
  skipLines?: number;
  /** SQL types for some of a new table's columns, as in `{ zip: 'String' }`. */
  types?: Record<string, string>;
  /** For text that is not UTF-8 and has no byte order mark, such as `windows-1252`. */
  encoding?: string;
  dateOrder?: 'dmy' | 'mdy';
  decimalSeparator?: '.' | ',';
  /** A workbook's sheet, by its name or its number from 1. The default is the first. */
  sheet?: string | number;
  /** The texts that stand for NULL, in every column. */
  nullValues?: readonly string[];
  /** Skips rows that cannot be read, or at most this many, and reports them. */
  skipBadRows?: boolean | number;
  /** Sent with the request for a URL, and never on to another origin. */
  headers?: HeadersInit;
}

export interface InsertResult {
  /** The rows that were added. */
  rowCount: number;
  /** The columns that the table gained, if any. */
  addedColumns?: { name: string; type: string }[];
  /** The columns that were given a wider type, if any. */
  widenedColumns?: { name: string; from: string; to: string }[];
}

/** Something that was left out of a file, or found in it. */
export interface LoadNote {
  /** Such as `title`, `totals`, `not-a-number` or `skipped-file`. */
  kind: string;
  message: string;
  /** Only where there are several. */
  file?: string;
  line?: number;
  column?: string;
}

export interface LoadResult extends InsertResult {
  skippedCount: number;
  /** The first hundred rows that were skipped. `column` is empty where the whole row is at fault. */
  skipped: { line: number; column: string; text: string; message: string; file?: string }[];
  /** Only if there are any. */
  notes?: LoadNote[];
}

const SETTINGS = {
  delimiter: 'format_csv_delimiter',
  header: 'input_format_header',
  skipLines: 'input_format_csv_skip_first_lines',
  encoding: 'input_format_encoding',
  dateOrder: 'input_format_date_order',
  decimalSeparator: 'input_format_decimal_separator',
  sheet: 'input_format_sheet',
} as const;
const OPTIONS = [
  ...Object.keys(SETTINGS),
  ...'mode format types nullValues skipBadRows headers settings signal onProgress'.split(' '),
];

export function loadSettings(options: LoadOptions): CallOptions['settings'] {
  const unknown = Object.keys(options).find((name) => !OPTIONS.includes(name));
  if (unknown) throw clientError('BAD_ARGUMENTS', `load() has no option ${unknown}. It takes ${OPTIONS.join(', ')}`);
  const { mode = 'append', types, nullValues, skipBadRows } = options;
  if (mode !== 'append' && mode !== 'replace') throw clientError('BAD_ARGUMENTS', "mode must be 'append' or 'replace'");
  if (
    nullValues !== undefined &&
    !(Array.isArray(nullValues) && nullValues.every((text) => typeof text === 'string'))
  ) {
    throw clientError('BAD_ARGUMENTS', "nullValues must be an array of strings, such as ['NA']");
  }
  const column = ([name, type]: [string, string]) => `\`${name.replace(/[\\`]/g, '\\$&')}\` ${type}`;
  const renamed = Object.entries(SETTINGS).map(
    ([name, setting]) => [setting, options[name as keyof typeof SETTINGS]] as const,
  );
  const most = skipBadRows === true ? Infinity : Number(skipBadRows);
  return {
    ...Object.fromEntries(renamed),
    input_format_null_values: nullValues && JSON.stringify(nullValues),
    schema_inference_hints: types && Object.entries(types).map(column).join(', '),
    input_format_allow_errors_num: skipBadRows === undefined ? undefined : Math.min(most, Number.MAX_SAFE_INTEGER),
  };
}

const isBlank = (value: unknown) => value === '' || value === 0 || (Array.isArray(value) && value.length === 0);

/** Without the members that say nothing. */
const trimmed = <T extends object>(record: T) =>
  Object.fromEntries(Object.entries(record).filter(([, value]) => !isBlank(value))) as T;

/** The engine answers with one row: crate/interpreter/src/insert/report.rs. */
export function loadResult(output: Output): LoadResult {
  if (output.counts) {
    const message = 'The database changed hands after this load, so its notes and skipped rows are not known';
    return { ...output.counts, skipped: [], notes: [{ kind: 'lost-report', message }] };
  }
  const [{ rowCount, skippedCount, skipped, notes, ...growth }] = new Result<Required<LoadResult>>(output, 0).rows();
  return {
    rowCount,
    skippedCount,
    skipped: skipped.map(({ file, ...row }) => (file ? { ...row, file } : row)),
    ...trimmed({ notes: notes.map(trimmed), ...growth }),
  };
}

/** The engine answers only if the table grew. */
export function insertResult(output: Output, { batchRows }: EncodedRows): InsertResult {
  const rowCount = batchRows.reduce((sum, rows) => sum + rows, 0);
  if (output.schema.length === 0) return { rowCount };
  const [{ addedColumns, widenedColumns }] = new Result<Required<InsertResult>>(output, 0).rows();
  return { rowCount, ...trimmed({ addedColumns, widenedColumns }) };
}
