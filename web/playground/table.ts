// Shows a result as an HTML table.

import type { Field } from 'headrace';

export function element<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, ...children: (Node | string)[]) {
  const created = document.createElement(tag);
  created.append(...children);
  return created;
}

function display(value: unknown, isNested = false): string {
  const nested = (inner: unknown) => display(inner, true);
  if (value === null) return 'NULL';
  if (typeof value === 'string') return isNested ? JSON.stringify(value) : value;
  if (typeof value === 'number' || typeof value === 'bigint' || typeof value === 'boolean') return String(value);
  if (value instanceof Date) return value.toISOString().replace('.000Z', 'Z');
  if (value instanceof Uint8Array)
    return `0x${Array.from(value, (byte) => byte.toString(16).padStart(2, '0')).join('')}`;
  if (Array.isArray(value)) return `[${value.map(nested).join(', ')}]`;
  const entries: [unknown, unknown][] = value instanceof Map ? [...value] : Object.entries(value as object);
  return `{${entries.map(([key, inner]) => `${nested(key)}: ${nested(inner)}`).join(', ')}}`;
}

export function renderTable(table: HTMLElement, schema: Field[], rows: unknown[][], totals?: unknown[]): void {
  const isNumber = schema.map(({ type }) => /^(LowCardinality\(|Nullable\()*(U?Int\d|Float|Decimal)/.test(type));
  const line = (cells: HTMLElement[]) => {
    cells.forEach((cell, index) => cell.classList.toggle('number', isNumber[index]));
    return element('tr', ...cells);
  };
  const cell = (value: unknown) =>
    Object.assign(element('td', display(value)), value === null && { className: 'null' });
  table.replaceChildren(
    element('thead', line(schema.map(({ name, type }) => element('th', name, element('small', type))))),
    element('tbody', ...rows.map((row) => line(row.map(cell)))),
    totals ? element('tfoot', line(totals.map(cell))) : '',
  );
}
