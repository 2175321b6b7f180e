// What outlasts a reload, in the browser's Web Storage.

import { type Signal, signal } from '@preact/signals';

/** `sessionStorage` is one tab's own. Both are named, because a browser that blocks them throws at their mention. */
type Area = 'localStorage' | 'sessionStorage';

const keyOf = (name: string) => `headrace-playground:${name}`;

export function readStored<T>(name: string, area: Area = 'localStorage'): T | undefined {
  try {
    return (JSON.parse(window[area].getItem(keyOf(name)) ?? 'null') as T | null) ?? undefined;
  } catch (thrown) {
    console.warn(`Cannot read ${keyOf(name)}`, thrown);
    return undefined;
  }
}

/** Gives false where storage is blocked or full. */
export function writeStored(name: string, value: unknown, area: Area = 'localStorage'): boolean {
  try {
    window[area].setItem(keyOf(name), JSON.stringify(value));
    return true;
  } catch (thrown) {
    console.warn(`Cannot store ${keyOf(name)}`, thrown);
    return false;
  }
}

export function onStoredByOtherTab(name: string, listener: () => void): void {
  addEventListener('storage', ({ key }) => void (key === keyOf(name) && listener()));
}

/** A preference. Where it cannot be stored, it lasts as long as the page. */
export function stored<T>(name: string, initial: T): Signal<T> {
  const value = signal(readStored<T>(name) ?? initial);
  value.subscribe((current) => void writeStored(name, current));
  return value;
}
