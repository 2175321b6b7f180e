// The first rows of a file, under each column's name and type.

import type { Rows } from '../results/rows.js';
import { COLUMN_TYPES } from './choices.js';

const LONGEST_TEXT = 200;

interface PreviewTableProps {
  rows: Rows;
  /** Without its rows, the table only lets a type be taken back. */
  showsRows: boolean;
  types: Record<string, string>;
  /** Absent for a file that has its own types. */
  onType?: (column: string, type: string) => void;
}

export function PreviewTable({ rows, showsRows, types, onType }: PreviewTableProps) {
  const typeOf = ({ name, type }: Rows['schema'][number]) => {
    const plain = type.replace(/^Nullable\((.*)\)$/, '$1');
    if (!onType) return <small>{plain}</small>;
    const chosen = Object.hasOwn(types, name) ? types[name] : '';
    return (
      <select
        aria-label={`Type of ${name}`}
        value={chosen}
        onChange={({ currentTarget }) => onType(name, currentTarget.value)}
      >
        <option value="">{chosen ? 'Detect' : plain}</option>
        {COLUMN_TYPES.filter((other) => chosen || other !== plain).map((other) => (
          <option key={other}>{other}</option>
        ))}
      </select>
    );
  };
  return (
    <div class="preview-table" tabIndex={0}>
      <table aria-label="Preview">
        <thead>
          <tr>
            {rows.schema.map((column) => (
              <th key={column.name} class={column.kind}>
                <div class="one-line">{column.name}</div>
                {typeOf(column)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {Array.from({ length: showsRows ? rows.count : 0 }, (_, row) => (
            <tr key={row}>
              {rows.schema.map(({ index, kind }) => (
                <td key={index} class={rows.value(row, index) === null ? `${kind} null` : kind}>
                  {rows.text(row, index).slice(0, LONGEST_TEXT)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
