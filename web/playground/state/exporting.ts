// Saving a result as a file. The engine runs the statement again, so the file is whole even if the grid is cut off.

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

export function exportResult(statement: string, { format, extension }: (typeof exportFormats)[number]): void {
  const name = `result.${extension}`;
  void runTask(`Exporting ${name}`, async ({ progress, stop }) => {
    const options = { format, escapeFormulas: true, signal: stop.signal };
    const pieces: Blob[] = [];
    let size = 0;
    for await (const piece of (await database()).streamBytes(withoutFormatClause(statement), options)) {
      pieces.push(new Blob([piece]));
      progress.value = { detail: bytes((size += piece.length)) };
    }
    const href = URL.createObjectURL(new Blob(pieces));
    Object.assign(document.createElement('a'), { href, download: name }).click();
    // Safari reads the URL some time after the click.
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}
