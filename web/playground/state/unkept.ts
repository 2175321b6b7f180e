// What would be lost with the tab, and the browser's warning before it goes.

import { computed } from '@preact/signals';

import { isKept } from './database.js';
import { hasDrafts, unstored } from './history.js';
import { isProvided } from './samples.js';
import { type TableInfo, tables } from './schema.js';
import { tasks } from './tasks.js';

const MOST_LISTED = 5;

/** The tables that the visitor made or changed. */
export const ownTables = computed(() => tables.value.filter((table) => !isProvided(table)));

export const unkeptTables = computed(() => ownTables.value.filter((table) => !isKept.value || table.isTemporary));

export const isImporting = computed(() => tasks.value.some((task) => task.isImport));

export function listed(all: TableInfo[]): string {
  const names = all.slice(0, MOST_LISTED).map((table) => table.label);
  return names.join(', ') + (all.length > MOST_LISTED ? ` and ${all.length - MOST_LISTED} more` : '');
}

export function warnBeforeLosing(isSwitching: () => boolean): void {
  addEventListener('beforeunload', (event) => {
    const hasUnstoredText = unstored.draft || (unstored.history && hasDrafts());
    if (unkeptTables.value.length > 0 || isImporting.value || isSwitching() || hasUnstoredText) event.preventDefault();
  });
}
