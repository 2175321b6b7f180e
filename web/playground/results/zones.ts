// A zone's wall clock. A wall time is in milliseconds, and reads right when it is written as if it were in UTC.

export interface Zone {
  name: string;
  wallTime: (instant: number) => number;
  /** A wall time that the zone skips gives an instant after the change, and one that it repeats gives either. */
  instant: (wallTime: number) => number;
}

const DAY_MS = 86_400_000;

export const UTC: Zone = { name: 'UTC', wallTime: (instant) => instant, instant: (wallTime) => wallTime };

export function zoneNamed(name: string): Zone {
  if (name === 'UTC') return UTC;
  const format = new Intl.DateTimeFormat('en', { timeZone: name, timeZoneName: 'longOffset' });
  function askOffset(instant: number): number {
    const [, sign, hours = 0, minutes = 0, seconds = 0] =
      /GMT(\D)(\d+):(\d+):?(\d+)?/.exec(format.format(instant)) ?? [];
    return (sign === '+' ? 1000 : -1000) * (3600 * Number(hours) + 60 * Number(minutes) + Number(seconds));
  }

  // Intl is too slow to ask for each of a million rows, and on most days the offset does not change.
  const atMidnight = new Map<number, number>();
  function offsetOnDay(day: number): number {
    const offset = atMidnight.get(day) ?? askOffset(day * DAY_MS);
    atMidnight.set(day, offset);
    return offset;
  }
  function offsetAt(instant: number): number {
    const day = Math.floor(instant / DAY_MS);
    return offsetOnDay(day) === offsetOnDay(day + 1) ? offsetOnDay(day) : askOffset(instant);
  }

  const wallTimeAt = (instant: number) => instant + offsetAt(instant);
  function instantAt(wallTime: number): number {
    const guess = wallTime - offsetAt(wallTime - offsetAt(wallTime));
    return guess + Math.max(0, wallTime - wallTimeAt(guess));
  }
  return { name, wallTime: wallTimeAt, instant: instantAt };
}

/** As SQL writes it, with milliseconds. */
export const wallText = (wallTime: number): string => new Date(wallTime).toISOString().replace('T', ' ').slice(0, -1);
