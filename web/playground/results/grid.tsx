// The result as a grid. Only the rows and columns in view exist in the page.

import { useLayoutEffect, useMemo, useState } from 'preact/hooks';

import { count, pixels } from '../format.js';
import { clamp, drag } from '../parts/dragging.js';
import { useSize } from '../parts/hooks.js';
import { type Cell, CellDetail, copyCell } from './cell-detail.js';
import type { Column, Rows } from './rows.js';
import { scrolledTo, scrollFor, TALLEST } from './tall-scroll.js';

/** In pixels, as styles/grid.css has them. */
const [ROW, HEADER, CHARACTER, PADDING] = [28, 46, 7.6, 26];
const [NARROWEST, WIDEST] = [56, 420];
const [SPARE_ROWS, SPARE_WIDTH] = [12, 400];
const SAMPLED_ROWS = 100;
const LONGEST_TEXT = 400;

function fittingWidth(rows: Rows, { name, type, index, write }: Column): number {
  let longest = Math.max(
    name.length,
    0.85 * Math.min(type.length, 22),
    rows.totals ? write(rows.totals[index]).length : 0,
  );
  for (let row = 0; row < Math.min(rows.count, SAMPLED_ROWS); row++) {
    longest = Math.max(longest, rows.text(row, index).length, rows.text(rows.count - 1 - row, index).length);
  }
  return clamp(Math.ceil(longest * CHARACTER + PADDING), NARROWEST, WIDEST);
}

function movedBy({ key, ctrlKey, metaKey }: KeyboardEvent, { row, column }: Cell, page: number): Cell | undefined {
  const step = ctrlKey || metaKey ? Infinity : 1;
  const moves: Record<string, [number, number] | undefined> = {
    ArrowUp: [-step, 0],
    ArrowDown: [step, 0],
    ArrowLeft: [0, -step],
    ArrowRight: [0, step],
    PageUp: [-page, 0],
    PageDown: [page, 0],
    Home: [step > 1 ? -step : 0, -Infinity],
    End: [step > 1 ? step : 0, Infinity],
  };
  const move = moves[key];
  return move && { row: row + move[0], column: column + move[1] };
}

/** Unicode has a picture for each control character below the space. */
const visible = (text: string) =>
  text.replace(/\r?\n/g, '↵').replace(/[^ -\uffff]/g, (control) => String.fromCharCode(0x2400 + control.charCodeAt(0)));

const span = (from: number, to: number) => Array.from({ length: Math.max(0, to - from) }, (_, index) => from + index);

export function Grid({ rows }: { rows: Rows }) {
  const [scroller, size] = useSize();
  const [scroll, setScroll] = useState({ top: 0, shift: 0, left: 0 });
  const [dragged, setDragged] = useState<Record<number, number>>({});
  const [chosen, setChosen] = useState<Cell>();
  const fitting = useMemo(() => rows.schema.map((column) => fittingWidth(rows, column)), [rows]);

  const widths = fitting.map((width, index) => dragged[index] ?? width);
  const gutter = Math.ceil(Math.max(rows.totals ? 6 : 2, count(rows.count).length) * 6.7 + 20);
  const lefts = [gutter];
  for (const width of widths) lefts.push(lefts[lefts.length - 1] + width);
  const inView = size.height - HEADER - (rows.totals ? ROW : 0);
  const height = Math.min(rows.count * ROW, TALLEST);
  const extent = { range: height - inView, excess: rows.count * ROW - height };
  const place = scroll.top + scroll.shift;
  const first = Math.max(0, Math.floor(place / ROW) - SPARE_ROWS);
  const shownRows = span(first, Math.min(rows.count, Math.ceil((place + inView) / ROW) + SPARE_ROWS));
  const shownColumns = rows.schema.filter(
    ({ index }) =>
      lefts[index + 1] > scroll.left - SPARE_WIDTH && lefts[index] < scroll.left + size.width + SPARE_WIDTH,
  );
  // A live result may have shrunk.
  const active = chosen && chosen.row < rows.count ? chosen : undefined;
  const box = (index: number) => pixels({ left: lefts[index], width: widths[index] });

  const isCutShort = ({ row, column }: Cell) =>
    rows.text(row, column).length * CHARACTER + PADDING > widths[column] + 1;

  function goTo(cell: Cell): void {
    const [row, column] = [clamp(cell.row, 0, rows.count - 1), clamp(cell.column, 0, widths.length - 1)];
    const left = clamp(
      scroll.left,
      Math.min(lefts[column + 1] - size.width, lefts[column] - gutter),
      lefts[column] - gutter,
    );
    const next = { ...scrollFor(clamp(place, (row + 1) * ROW - inView, row * ROW), extent), left };
    scroller.current?.scrollTo({ top: next.top, left });
    setScroll(next);
    setChosen({ row, column });
  }

  // The chosen cell's details take room from the grid, and must not hide the cell.
  useLayoutEffect(() => active && goTo(active), [size.height]);

  function onKeyDown(event: KeyboardEvent): void {
    if (active && event.key === 'c' && (event.ctrlKey || event.metaKey)) return void copyCell(rows, active);
    const moved = movedBy(event, active ?? { row: 0, column: 0 }, Math.floor(inView / ROW));
    if (!moved || rows.count === 0) return;
    event.preventDefault();
    goTo(moved);
  }

  function cellAt(row: number | undefined, { index, kind, write }: Column) {
    const value = row === undefined ? rows.totals?.[index] : rows.value(row, index);
    const isActive = row !== undefined && active?.row === row && active.column === index;
    return (
      <div
        key={index}
        id={isActive ? 'active-cell' : undefined}
        role="gridcell"
        aria-colindex={index + 2}
        aria-selected={isActive}
        class={value === null ? `${kind} null` : kind}
        style={box(index)}
        onClick={() => row !== undefined && setChosen({ row, column: index })}
      >
        {visible(write(value).slice(0, LONGEST_TEXT))}
      </div>
    );
  }

  return (
    <>
      <div
        ref={scroller}
        class="grid"
        role="grid"
        tabIndex={0}
        aria-label="Result"
        aria-rowcount={rows.count + (rows.totals ? 2 : 1)}
        aria-colcount={widths.length + 1}
        aria-activedescendant={active && 'active-cell'}
        style={pixels({ '--gutter': gutter, '--width': lefts[widths.length] })}
        onKeyDown={onKeyDown}
        onFocus={({ currentTarget }) =>
          !active && currentTarget.matches(':focus-visible') && setChosen({ row: Math.ceil(place / ROW), column: 0 })
        }
        onScroll={({ currentTarget: { scrollTop, scrollLeft } }) =>
          setScroll((before) => ({ ...scrolledTo(scrollTop, before, extent), left: scrollLeft }))
        }
      >
        <div role="row" aria-rowindex={1} class="grid-header">
          <div class="row-number" />
          {shownColumns.map(({ index, name, type, kind }) => (
            <div
              key={index}
              role="columnheader"
              aria-colindex={index + 2}
              class={kind}
              style={box(index)}
              title={`${name}\n${type}`}
            >
              <strong class="one-line">{name}</strong> <small class="one-line">{type}</small>
              <span
                class="resizer"
                onPointerDown={(event) =>
                  drag(event, (x) => setDragged({ ...dragged, [index]: Math.max(NARROWEST, widths[index] + x) }))
                }
              />
            </div>
          ))}
        </div>
        <div role="rowgroup" style={pixels({ height })}>
          {shownRows.map((row) => (
            <div key={row} role="row" aria-rowindex={row + 2} style={pixels({ top: row * ROW - scroll.shift })}>
              <div role="rowheader" class="row-number">
                {count(row + 1)}
              </div>
              {shownColumns.map((column) => cellAt(row, column))}
            </div>
          ))}
        </div>
        {rows.totals && (
          <div role="row" aria-rowindex={rows.count + 2} class="grid-totals">
            <div role="rowheader" class="row-number">
              Totals
            </div>
            {shownColumns.map((column) => cellAt(undefined, column))}
          </div>
        )}
        {rows.count === 0 && <p class="grid-empty">No rows</p>}
      </div>
      {active && <CellDetail rows={rows} cell={active} isCutShort={isCutShort(active)} />}
    </>
  );
}
