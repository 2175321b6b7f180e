// The options of `load`, which are the engine's settings under shorter names, and its result.

import type { Output } from '../protocol.js';
import type { CallOptions } from './database.js';
import { clientError } from './error.js';
import { Result } from './result.js';

/** All that concerns the file is inferred unless it is given. */
export interface LoadOptions extends Omit<CallOptions, 'params'> {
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
  /** Skips rows that cannot be read, or at most this many, and reports them. */
  skipBadRows?: boolean | number;
  /** Sent with the request for a URL. */
  headers?: HeadersInit;
}

export interface LoadResult {
  /** The rows that were added. */
  rowCount: number;
  skippedCount: number;
  /** The first hundred rows that were skipped. `column` is empty where the whole row is at fault. */
  skipped: { line: number; column: string; text: string; message: string }[];
}

const SETTINGS = {
  delimiter: 'format_csv_delimiter',
  header: 'input_format_header',
  skipLines: 'input_format_csv_skip_first_lines',
  encoding: 'input_format_encoding',
  dateOrder: 'input_format_date_order',
  decimalSeparator: 'input_format_decimal_separator',
} as const;
const OPTIONS = [...Object.keys(SETTINGS), ...'format types skipBadRows headers settings signal onProgress'.split(' ')];

export function loadSettings(options: LoadOptions): CallOptions['settings'] {
  const unknown = Object.keys(options).find((name) => !OPTIONS.includes(name));
  if (unknown) throw clientError('BAD_ARGUMENTS', `load() has no option ${unknown}. It takes ${OPTIONS.join(', ')}`);
  const { types, skipBadRows } = options;
  const column = ([name, type]: [string, string]) => `\`${name.replace(/[\\`]/g, '\\$&')}\` ${type}`;
  const renamed = Object.entries(SETTINGS).map(
    ([name, setting]) => [setting, options[name as keyof typeof SETTINGS]] as const,
  );
  const most = skipBadRows === true ? Infinity : Number(skipBadRows);
  return {
    ...Object.fromEntries(renamed),
    schema_inference_hints: types && Object.entries(types).map(column).join(', '),
    input_format_allow_errors_num: skipBadRows === undefined ? undefined : Math.min(most, Number.MAX_SAFE_INTEGER),
  };
}

/** The engine answers with one row. */
export function loadResult(output: Output): LoadResult {
  const [[rowCount, skippedCount, skipped]] = new Result(output, 0).arrays();
  return { rowCount, skippedCount, skipped } as LoadResult;
}
