// Round places on an axis, for its ticks and for a histogram's bins, and the text of each.

import { utcInterval } from '@observablehq/plot';

import { wallText, type Zone } from '../zones.js';

export interface Interval {
  /** Its usual length. */
  size: number;
  floor: (value: number) => number;
  next: (edge: number) => number;
}

export type Extent = [min: number, max: number];

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
const MONTH = 30 * DAY;
const YEAR = 365 * DAY;

function numberInterval(digit: number, exponent: number): Interval {
  const size = Number(`${digit}e${exponent}`);
  // Through text, because 3 * 0.1 is not 0.3.
  const edge = (index: number) => Number(`${index * digit}e${exponent}`);
  return {
    size,
    floor(value) {
      const nearest = Math.round(value / size);
      return edge(edge(nearest) > value ? nearest - 1 : nearest);
    },
    next: (from) => edge(Math.round(from / size) + 1),
  };
}

/** 1, 2 and 5 times each power of ten, from the first that cuts the extent into at most so many parts. */
export function numberIntervals([min, max]: Extent, parts: number): Interval[] {
  const magnitude = Math.max(Math.abs(min), Math.abs(max)) || 1;
  // Floats could not tell closer edges apart.
  const least = Math.max(max / parts - min / parts || magnitude / 1000, magnitude * 1e-15, 1e-300);
  const lowest = Math.floor(Math.log10(least));
  const ladder = [0, 1, 2, 3].flatMap((rung) => [1, 2, 5].map((digit) => numberInterval(digit, lowest + rung)));
  return ladder.filter(({ size }) => size >= least);
}

const CALENDAR = [
  ['second', SECOND, [1, 5, 15, 30]],
  ['minute', MINUTE, [1, 5, 15, 30]],
  ['hour', HOUR, [1, 3, 6, 12]],
  ['day', DAY, [1, 2]],
  ['monday', 7 * DAY, [1]],
  ['month', MONTH, [1, 3, 6]],
  ['year', YEAR, [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 5000]],
] as const;

/** The same for instants, by the zone's clock and calendar. */
export function timeIntervals([min, max]: Extent, parts: number, zone: Zone): Interval[] {
  const fractions = [0, 1, 2].flatMap((exponent) => [1, 2, 5].map((digit) => numberInterval(digit, exponent)));
  const calendar = CALENDAR.flatMap(([unit, unitSize, counts]) =>
    counts.map((count): Interval => {
      const interval = utcInterval(count === 1 ? unit : `${count} ${unit}s`);
      const floor = (wallTime: number) => interval.floor(new Date(wallTime));
      const size = count * unitSize;
      // Up to an hour, intervals go on evenly while the clock is put back. Longer ones follow the clock.
      if (size <= HOUR) {
        const sinceEdge = (wallTime: number) => wallTime - +floor(wallTime);
        return {
          size,
          floor: (at) => Math.floor(at) - sinceEdge(zone.wallTime(Math.floor(at))),
          next: (at) => at + size,
        };
      }
      return {
        size,
        floor: (at) => Math.min(at, zone.instant(+floor(zone.wallTime(at)))),
        next: (at) => zone.instant(+interval.offset(floor(zone.wallTime(at)))),
      };
    }),
  );
  return [...fractions, ...calendar].filter(({ size }) => size >= (max - min) / parts);
}

/** From the last edge that is not above the extent, to the first that is. */
export function edgesOver([min, max]: Extent, interval: Interval): number[] {
  const edges = [interval.floor(min)];
  while (edges[edges.length - 1] <= max && Number.isFinite(edges[0]))
    edges.push(interval.next(edges[edges.length - 1]));
  return edges;
}

const notation = (options: Intl.NumberFormatOptions) =>
  new Intl.NumberFormat('en', { maximumSignificantDigits: 17, ...options });
const [PLAIN, GROUPED] = [notation({ useGrouping: false }), notation({})];
const [COMPACT, SCIENTIFIC] = [notation({ notation: 'compact' }), notation({ notation: 'scientific' })];

/** One notation for a whole axis, which drops no digit of any tick. Years must stay as they are. */
export function numberLabels(ticks: number[]): string[] {
  const written = (format: Intl.NumberFormat) => ticks.map((tick) => (tick === 0 ? '0' : format.format(tick)));
  const largest = Math.max(...ticks.map(Math.abs));
  if (largest >= 1e15 || largest < 1e-5) return written(SCIENTIFIC).map((label) => label.toLowerCase());
  if (largest < 10_000) return written(PLAIN);
  return written(COMPACT).every((label) => label.replace(/\D/g, '').length <= 3) ? written(COMPACT) : written(GROUPED);
}

const calendarFormat = (options: Intl.DateTimeFormatOptions) => {
  const format = new Intl.DateTimeFormat('en', { timeZone: 'UTC', ...options });
  return (wallTime: number) => format.format(wallTime);
};
const year = (wallTime: number) => String(new Date(wallTime).getUTCFullYear());
const month = calendarFormat({ month: 'short' });
const day = calendarFormat({ month: 'short', day: 'numeric' });
const date = calendarFormat({ dateStyle: 'medium' });

/** As SQL writes it, down to the unit of the interval. */
export function timeText(wallTime: number, { size }: Interval): string {
  return wallText(wallTime).slice(0, size >= DAY ? -13 : size >= MINUTE ? -7 : size >= SECOND ? -4 : undefined);
}

/** A second line has the day or the year, where that changes. */
export function timeLabels(ticks: number[], interval: Interval, zone: Zone): string[] {
  const wallTimes = ticks.map(zone.wallTime);
  if (interval.size >= YEAR) return wallTimes.map(year);
  const clock = (wallTime: number) => timeText(wallTime, interval).split(' ')[1];
  const [fine, coarse] = interval.size >= MONTH ? [month, year] : interval.size >= DAY ? [day, year] : [clock, date];
  return wallTimes.map((wallTime, index) =>
    index > 0 && coarse(wallTime) === coarse(wallTimes[index - 1])
      ? fine(wallTime)
      : `${fine(wallTime)}\n${coarse(wallTime)}`,
  );
}
