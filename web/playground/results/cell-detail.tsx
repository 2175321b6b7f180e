// The whole text of a cell that is too narrow for it.

import { Copy } from 'lucide-preact';

import { count } from '../format.js';
import { copy } from '../parts/clipboard.js';
import type { Rows } from './rows.js';

const LONGEST_TEXT = 100_000;

export interface Cell {
  row: number;
  column: number;
}

export const copyCell = (rows: Rows, { row, column }: Cell): Promise<void> =>
  copy(rows.text(row, column), 'Value copied');

export function CellDetail({ rows, cell }: { rows: Rows; cell: Cell }) {
  const text = rows.text(cell.row, cell.column);
  return (
    <div class="cell-detail">
      <small class="one-line">
        {rows.schema[cell.column].name}, row {count(cell.row + 1)}
      </small>
      <button class="button small" onClick={() => void copyCell(rows, cell)}>
        <Copy /> Copy
      </button>
      <pre tabIndex={0}>{text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text}</pre>
    </div>
  );
}
