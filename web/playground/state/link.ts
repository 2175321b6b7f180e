// Links that carry a query and its dialect. They are in the fragment, which no server sees.

import type { Info } from 'headrace';

import { dialect } from './schema.js';

export function linkTo(sql: string): string {
  return new URL(`#${new URLSearchParams({ dialect: dialect.value, sql })}`, location.href).href;
}

/** Clears the fragment, so that a reload keeps later edits. */
export function takeLink(): { sql: string; dialect?: Info['dialect'] } | undefined {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const sql = fragment.get('sql');
  if (sql === null) return undefined;
  history.replaceState(null, '', location.pathname + location.search);
  const named = fragment.get('dialect');
  return { sql, dialect: named === 'standard' || named === 'clickhouse' ? named : undefined };
}
