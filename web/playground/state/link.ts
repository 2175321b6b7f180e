// Links that carry a query. It is in the fragment, which no server sees.

export const linkTo = (sql: string): string => new URL(`#${new URLSearchParams({ sql })}`, location.href).href;

/** Clears the fragment, so that a reload keeps later edits. */
export function takeLinkedQuery(): string | undefined {
  const sql = new URLSearchParams(location.hash.slice(1)).get('sql');
  if (sql === null) return undefined;
  history.replaceState(null, '', location.pathname + location.search);
  return sql;
}
