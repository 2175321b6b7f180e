// The points that a chart draws. Whatever is left out or added up is said in a note.

import { count } from '../format.js';
import { type ChartSpec, MOST_SERIES } from './chart-spec.js';
import type { Column, Rows } from './rows.js';

const [MOST_ROWS, MOST_DOTS, MOST_VERTICES, MOST_BARS, MOST_TILES_ACROSS] = [1_000_000, 5000, 20_000, 60, 100];

type Value = string | number | Date;

export interface Point {
  x: Value;
  y: Value;
  color?: Value;
}

export interface ChartData {
  points: Point[];
  notes: string[];
  /** The order of an axis that has labels. */
  xDomain?: string[];
  yDomain?: string[];
  /** The values that colours stand for, unless they stand for a quantity. */
  series?: string[];
}

type Reader<T = Value> = (row: number) => T;

const labels =
  (rows: Rows, { index }: Column): Reader<string> =>
  (row) =>
    rows.text(row, index);

/** NULL becomes NaN, which is not drawn. */
function quantities(rows: Rows, { index, kind }: Column): Reader<number | Date> {
  if (kind === 'number') return (row) => Number(rows.value(row, index) ?? NaN);
  // Axes are in UTC, so this has them show the column's own clock.
  return (row) => new Date(rows.text(row, index).replace(/ (.{8,12}).*/, 'T$1Z'));
}

/** Labels in the order of their first rows, up to a bound. */
function firstLabels(read: Reader<string>, rowCount: number, most: number): { kept: Set<string>; hasMore: boolean } {
  const kept = new Set<string>();
  for (let row = 0; row < rowCount; row++) {
    const label = read(row);
    if (kept.size === most && !kept.has(label)) return { kept, hasMore: true };
    kept.add(label);
  }
  return { kept, hasMore: false };
}

export function chartData(rows: Rows, spec: ChartSpec): ChartData {
  const [x, y, color] = [spec.x, spec.y, spec.color].map((name) => rows.schema.find((column) => column.name === name));
  const rowCount = Math.min(rows.count, MOST_ROWS);
  const data: ChartData = { points: [], notes: rowCount < rows.count ? [`The first ${count(rowCount)} rows.`] : [] };
  if (!x) return data;

  function domainOf(column: Column, most: number): string[] {
    const { kept, hasMore } = firstLabels(labels(rows, column), rowCount, most);
    if (hasMore) data.notes.push(`The first ${most} values of ${column.name}.`);
    if (column.kind === 'number') return [...kept].sort((a, b) => Number(a) - Number(b));
    return column.kind === 'time' ? [...kept].sort() : [...kept];
  }

  /** Adds up the rows that have the same labels. */
  function sums(keys: [Column, string[]][], measure?: Column): [string[], number][] {
    const [totals, read] = [new Map<string, [string[], number]>(), measure && quantities(rows, measure)];
    const places = keys.map(([, domain]) => new Map(domain.map((label, place) => [label, place])));
    let isSum = false;
    for (let row = 0; row < rowCount; row++) {
      const [own, amount] = [keys.map(([{ index }]) => rows.text(row, index)), read ? Number(read(row)) : 1];
      const cell = own.map((label, axis) => places[axis].get(label));
      if (cell.includes(undefined) || !Number.isFinite(amount)) continue;
      const before = totals.get(cell.join());
      isSum ||= before !== undefined;
      totals.set(cell.join(), [own, (before?.[1] ?? 0) + amount]);
    }
    if (isSum && measure) data.notes.push(`Sums of ${measure.name}.`);
    return [...totals.values()];
  }

  if (spec.form === 'Histogram') {
    const read = quantities(rows, x);
    data.points = Array.from({ length: rowCount }, (_, row) => ({ x: read(row), y: 1 }));
  } else if (spec.form === 'Bar') {
    const keys: [Column, string[]][] = [[x, (data.xDomain = domainOf(x, MOST_BARS))]];
    if (color) keys.push([color, (data.series = domainOf(color, MOST_SERIES))]);
    data.points = sums(keys, y).map(([[x, color], y]) => ({ x, y, color }));
  } else if (spec.form === 'Heatmap' && y) {
    [data.xDomain, data.yDomain] = [domainOf(x, MOST_TILES_ACROSS), domainOf(y, MOST_TILES_ACROSS)];
    const keys: [Column, string[]][] = [
      [x, data.xDomain],
      [y, data.yDomain],
    ];
    data.points = sums(keys, color).map(([[x, y], color]) => ({ x, y, color }));
  } else if (y) {
    const isQuantity = spec.form === 'Scatter' && color?.kind === 'number';
    if (color && !isQuantity) data.series = domainOf(color, MOST_SERIES);
    const [readX, readY] = [quantities(rows, x), quantities(rows, y)];
    const readColor = color && (isQuantity ? quantities : labels)(rows, color);
    const drawn = Math.min(rowCount, spec.form === 'Line' ? MOST_VERTICES : MOST_DOTS);
    if (drawn < rowCount) data.notes.push(`A sample of ${count(drawn)} rows.`);
    for (let step = 0; step < drawn; step++) {
      // An even stride could land on the same series every time, so the golden ratio varies it.
      const row = drawn < rowCount ? Math.floor(((step + ((step * 0.618034) % 1)) * rowCount) / drawn) : step;
      const point = { x: readX(row), y: readY(row), color: readColor?.(row) };
      if (data.series?.includes(String(point.color)) ?? true) data.points.push(point);
    }
  }
  return data;
}
