// The whole of a cell: the members of a value that has some, or a text that its column is too narrow for.

import { Copy } from 'lucide-preact';
import { useMemo } from 'preact/hooks';

import { count } from '../format.js';
import { copy } from '../parts/clipboard.js';
import type { Rows } from './rows.js';
import { membersOf, ValueTree } from './value-tree.js';

const LONGEST_TEXT = 100_000;

export interface Cell {
  row: number;
  column: number;
}

export const copyCell = (rows: Rows, { row, column }: Cell): Promise<void> =>
  copy(rows.text(row, column), 'Value copied');

export function CellDetail({ rows, cell, isCutShort }: { rows: Rows; cell: Cell; isCutShort: boolean }) {
  const text = rows.text(cell.row, cell.column);
  const value = rows.value(cell.row, cell.column);
  const { type } = rows.schema[cell.column];
  const members = useMemo(() => membersOf({ value, type }, rows.zone), [value, type]);
  if (members.length === 0 && !isCutShort) return null;
  return (
    <div class="cell-detail">
      <small class="one-line">
        {rows.schema[cell.column].name}, row {count(cell.row + 1)}
      </small>
      <button class="button small" onClick={() => void copyCell(rows, cell)}>
        <Copy /> Copy
      </button>
      {members.length > 0 ? (
        <ValueTree key={cell.column} members={members} zone={rows.zone} />
      ) : (
        <pre tabIndex={0}>{text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text}</pre>
      )}
    </div>
  );
}
