// Preferences that outlast the tab.

import { type Signal, signal } from '@preact/signals';

/** Where storage is blocked or full, the value lasts as long as the page. */
export function stored<T>(name: string, initial: T): Signal<T> {
  const [key, value] = [`headrace-playground:${name}`, signal(initial)];
  try {
    value.value = (JSON.parse(localStorage.getItem(key) ?? 'null') as T | null) ?? initial;
  } catch (thrown) {
    console.warn(`Cannot read ${key}`, thrown);
  }
  value.subscribe((current) => {
    try {
      localStorage.setItem(key, JSON.stringify(current));
    } catch (thrown) {
      console.warn(`Cannot store ${key}`, thrown);
    }
  });
  return value;
}
