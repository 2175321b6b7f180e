// Numbers and times as places on an axis.

import type { Column, Rows } from '../rows.js';
import { parseType, zoneOf } from '../types.js';
import { UTC, type Zone, zoneNamed } from '../zones.js';

/** A time becomes milliseconds since 1970, and NULL becomes NaN. */
export function quantityReader(rows: Rows, { index, kind }: Column): (row: number) => number {
  return (row) => {
    const value = rows.value(row, index) ?? NaN;
    if (kind !== 'time' || typeof value !== 'string') return Number(value);
    // A Date has no room for the digits past the milliseconds.
    return Date.parse(value) + Number(`0.${value.slice(23, -1)}`);
  };
}

export const isDay = ({ type }: Column): boolean => /^Date(32)?$/.test(parseType(type).name);

/** The zone that the table shows a time in. */
export function zoneOfColumn(rows: Rows, column: Column): Zone {
  return isDay(column) ? UTC : zoneNamed(zoneOf(parseType(column.type)) ?? rows.zone);
}
