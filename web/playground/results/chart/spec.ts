// Which chart to draw of a result: the forms, and what each needs.

import type { Column, Rows } from '../rows.js';
import type { Kind } from '../types.js';

export type Channel = 'x' | 'y' | 'color';
export type Form = 'Bar' | 'Line' | 'Scatter' | 'Histogram' | 'Heatmap';

/** The aggregate functions that can make one bar or tile of several rows. */
export const COMBINERS = { sum: 'Sum', avg: 'Average', min: 'Minimum', max: 'Maximum' };
export type Combiner = keyof typeof COMBINERS;

/** The channels hold labels of columns. */
export type ChartSpec = { form: Form; combiner?: Combiner } & Partial<Record<Channel, string>>;

export interface Slot {
  channel: Channel;
  label: string;
  /** The best first. */
  kinds: Kind[];
  /** What it means to have no column here, if that is allowed. */
  without?: string;
}

const ANY: Kind[] = ['category', 'time', 'number'];
export const SERIES: Slot = { channel: 'color', label: 'Colour', kinds: ['category', 'number'], without: 'None' };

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

export function candidates(rows: Rows, { kinds }: Slot): Column[] {
  return kinds.flatMap((kind) => rows.schema.filter((column) => column.kind === kind));
}

export function fits(rows: Rows, spec: ChartSpec): boolean {
  return forms[spec.form].every((slot) => {
    const name = spec[slot.channel];
    return name === undefined ? slot.without : candidates(rows, slot).some((column) => column.label === name);
  });
}
