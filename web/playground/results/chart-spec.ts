// Which chart to draw of a result: the forms, what each needs, and a first guess.

import type { Column, Rows } from './rows.js';
import type { Kind } from './types.js';

export type Channel = 'x' | 'y' | 'color';
export type Form = 'Bar' | 'Line' | 'Scatter' | 'Histogram' | 'Heatmap';

/** The channels hold names of columns. */
export type ChartSpec = { form: Form } & Partial<Record<Channel, string>>;

export interface Slot {
  channel: Channel;
  label: string;
  /** The best first. */
  kinds: Kind[];
  /** What it means to have no column here, if that is allowed. */
  without?: string;
}

const ANY: Kind[] = ['category', 'time', 'number'];
const SERIES: Slot = { channel: 'color', label: 'Colour', kinds: ['category', 'number'], without: 'None' };

export const forms: Record<Form, Slot[]> = {
  Bar: [
    { channel: 'x', label: 'By', kinds: ANY },
    { channel: 'y', label: 'Value', kinds: ['number'], without: 'Count of rows' },
    SERIES,
  ],
  Line: [
    { channel: 'x', label: 'X', kinds: ['time', 'number'] },
    { channel: 'y', label: 'Y', kinds: ['number'] },
    SERIES,
  ],
  Scatter: [
    { channel: 'x', label: 'X', kinds: ['time', 'number'] },
    { channel: 'y', label: 'Y', kinds: ['number'] },
    SERIES,
  ],
  Histogram: [{ channel: 'x', label: 'Of', kinds: ['number', 'time'] }],
  Heatmap: [
    { channel: 'x', label: 'X', kinds: ANY },
    { channel: 'y', label: 'Y', kinds: ANY },
    { channel: 'color', label: 'Value', kinds: ['number'], without: 'Count of rows' },
  ],
};

/** As many as styles/theme.css has colours for. */
export const MOST_SERIES = 8;
const SAMPLED_ROWS = 2000;

export function candidates(rows: Rows, { kinds }: Slot): Column[] {
  return kinds.flatMap((kind) => rows.schema.filter((column) => column.kind === kind));
}

export function fits(rows: Rows, spec: ChartSpec): boolean {
  return forms[spec.form].every((slot) => {
    const name = spec[slot.channel];
    return name === undefined ? slot.without : candidates(rows, slot).some((column) => column.name === name);
  });
}

const sampleSize = (rows: Rows) => Math.min(rows.count, SAMPLED_ROWS);

function distinct(rows: Rows, ...columns: Column[]): number {
  const key = (_: unknown, row: number) => JSON.stringify(columns.map(({ index }) => rows.text(row, index)));
  return new Set(Array.from({ length: sampleSize(rows) }, key)).size;
}

const isKey = (rows: Rows, ...columns: Column[]) => distinct(rows, ...columns) === sampleSize(rows);

function rises(rows: Rows, { index }: Column): boolean {
  const values = Array.from({ length: sampleSize(rows) }, (_, row) => Number(rows.value(row, index)));
  return values.every((value, row) => row === 0 || value > values[row - 1]);
}

/** The best use of this form, if the result has the columns for it. */
export function specFor(rows: Rows, form: Form): ChartSpec | undefined {
  const spec: ChartSpec = { form };
  const isFree = ({ name }: Column) => name !== spec.x && name !== spec.y;
  const isSeries = (column: Column) => {
    const values = column.kind === 'category' ? distinct(rows, column) : 0;
    return values > 1 && values <= MOST_SERIES && values < rows.count;
  };
  for (const slot of forms[form]) {
    const free = candidates(rows, slot).filter(isFree);
    spec[slot.channel] = (slot === SERIES ? free.find(isSeries) : free.at(0))?.name;
  }
  return fits(rows, spec) ? spec : undefined;
}

function suggestedForm(rows: Rows): Form {
  const [times, categories, numbers] = (['time', 'category', 'number'] as const).map((kind) =>
    rows.schema.filter((column) => column.kind === kind),
  );
  if (numbers.length === 0) return categories.length > 0 ? 'Bar' : 'Histogram';
  if (times.length > 0) {
    const series = categories.filter(({ name }) => name === specFor(rows, 'Line')?.color);
    return isKey(rows, times[0], ...series) ? 'Line' : 'Scatter';
  }
  if (categories.length > 0) {
    const pair = categories.slice(0, 2);
    const [across, down = 0] = pair.map((column) => distinct(rows, column));
    const isDense = down > MOST_SERIES && across * down < 2 * rows.count && isKey(rows, ...pair);
    if (isDense) return 'Heatmap';
    if (across <= 100 || numbers.length === 1) return 'Bar';
  }
  if (numbers.length === 1) return 'Histogram';
  return rises(rows, numbers[0]) ? 'Line' : 'Scatter';
}

export const suggestSpec = (rows: Rows): ChartSpec | undefined => specFor(rows, suggestedForm(rows));
