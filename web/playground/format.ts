// Counts, sizes and durations, as the page writes them.

import { HeadraceError } from 'headrace';

const grouped = new Intl.NumberFormat('en');
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const rounded = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });

export const count = (value: number): string => grouped.format(value);

export const shortCount = (value: number): string => (value < 10_000 ? grouped : compact).format(value);

export function counted(value: number, noun: string, write: (value: number) => string = count): string {
  return `${write(value)} ${noun}${value === 1 ? '' : 's'}`;
}

export function bytes(value: number): string {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(1, value)) / 3));
  return `${rounded.format(value / 1000 ** power)} ${['B', 'kB', 'MB', 'GB'][power]}`;
}

export function duration(ms: number): string {
  if (ms >= 1000) return `${rounded.format(ms / 1000)} s`;
  return ms < 0.01 ? '<0.01 ms' : `${ms.toFixed(ms < 1 ? 2 : ms < 100 ? 1 : 0)} ms`;
}

export const percent = (share: number): string => `${100 * share}%`;

/** Lengths for a style. Preact adds no unit. */
export function pixels<T extends { [Name in keyof T]: number }>(lengths: T): Record<string, string> {
  return Object.fromEntries(Object.entries<number>(lengths).map(([name, length]) => [name, `${length}px`]));
}

export const asError = (thrown: unknown): Error => (thrown instanceof Error ? thrown : new Error(String(thrown)));

export const errorType = (error: Error): string => (error instanceof HeadraceError ? error.type : error.name);
