// What a chart draws, and how that is said. Whatever is left out or combined gets a note.

import { counted } from '../../format.js';
import type { Column, Rows } from '../rows.js';
import type { Zone } from '../zones.js';
import { isDay, zoneOfColumn } from './quantities.js';
import type { Roles } from './roles.js';
import type { Channel, ChartSpec, Combiner } from './spec.js';
import type { Ask } from './staging.js';

export interface ChartRequest extends Partial<Record<Channel, Column>> {
  spec: ChartSpec;
  roles: Roles;
  signal: AbortSignal;
}

/** On an axis of labels, and among series, a value is a place in their list. */
export interface Point {
  x: number;
  /** Where a histogram's bar ends. */
  xEnd?: number;
  y: number;
  color?: number;
  /** The rows that it stands for. */
  rows: number;
  /** A text for each of the chart's `tipTitles`. */
  tip: string[];
  /** What stands in the place of a bar or tile that has no value, such as `NULL`. */
  missing?: string;
}

export interface Axis {
  title: string;
  labels?: string[];
  /** The labels rise, so a reader can tell those that are left out for lack of room. */
  isAscending?: boolean;
  /** Only an axis of times has one. */
  zone?: Zone;
  /** It has no values between whole numbers, or between days. */
  isWhole?: boolean;
}

export interface ChartData {
  points: Point[];
  x: Axis;
  y: Axis;
  color?: Axis;
  tipTitles: string[];
  notes: string[];
  /** How several rows were made one value, if any were. */
  combiner?: Combiner;
}

export const ROW_COUNT: Axis = { title: 'Rows', isWhole: true };

export function quantityAxis(rows: Rows, column: Column): Axis {
  if (column.kind === 'number') return { title: column.label, isWhole: /\bU?Int\d/.test(column.type) };
  const zone = zoneOfColumn(rows, column);
  return { title: isDay(column) ? column.label : `${column.label} (${zone.name})`, zone, isWhole: isDay(column) };
}

export const labelText = (rows: Rows, { index }: Column, row: number): string => rows.text(row, index) || '(empty)';

/** Tells of the rows that have no place on an axis. */
export async function missingNotes(ask: Ask, quantities: Record<string, Column | undefined>): Promise<string[]> {
  const notes: string[] = [];
  for (const [name, column] of Object.entries(quantities)) {
    if (!column) continue;
    const [{ missing }] = await ask<{ missing: number }>(
      `SELECT countIf(NOT isFinite(${name})) AS missing FROM points`,
    );
    const what = column.type.includes('Float') ? 'NULL, NaN or infinite' : 'NULL';
    if (missing > 0) notes.push(`Not drawn: ${counted(missing, 'row')} where ${column.label} is ${what}.`);
  }
  return notes;
}
