// Saving a result as a file. The engine runs the statement again, so the file is whole even if the grid is cut off.

import { HeadraceError } from 'headrace';

import { withoutFormatClause } from '../editor/statements.js';
import { bytes } from '../format.js';
import { database } from './database.js';
import { runTask } from './tasks.js';

export const exportFormats = [
  { label: 'CSV', format: 'CSVWithNames', extension: 'csv' },
  { label: 'JSON', format: 'JSON', extension: 'json' },
  { label: 'JSON Lines', format: 'JSONEachRow', extension: 'jsonl' },
  { label: 'Parquet', format: 'Parquet', extension: 'parquet' },
  { label: 'Excel', format: 'XLSX', extension: 'xlsx' },
];

/** The file is the same in both dialects. A write with RETURNING has a result too, and must not be made twice. */
const SETTINGS = { format_csv_null_representation: '', output_format_csv_totals: false, readonly: 1 };

function explained(thrown: unknown): never {
  if (!(thrown instanceof HeadraceError && thrown.type === 'READONLY')) throw thrown;
  throw new Error('An export runs the statement again, and this one changes a table. Export a SELECT of its rows.');
}

export function exportResult(statement: string, { format, extension }: (typeof exportFormats)[number]): void {
  const name = `result.${extension}`;
  void runTask(`Exporting ${name}`, async ({ progress, stop }) => {
    const options = { format, escapeFormulas: true, signal: stop.signal, settings: SETTINGS };
    const pieces: Blob[] = [];
    let size = 0;
    try {
      for await (const piece of (await database()).streamBytes(withoutFormatClause(statement), options)) {
        pieces.push(new Blob([piece]));
        progress.value = { detail: bytes((size += piece.length)) };
      }
    } catch (thrown) {
      explained(thrown);
    }
    const href = URL.createObjectURL(new Blob(pieces));
    Object.assign(document.createElement('a'), { href, download: name }).click();
    // Safari reads the URL some time after the click.
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}
