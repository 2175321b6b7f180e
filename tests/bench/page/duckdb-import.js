// How DuckDB reads a table's CSV file, in wasm and natively.

/** As in Headrace, a quoted empty field is an empty string. */
export function importStatement(table, file, isInferred) {
  const literal = `'${file.replaceAll("'", "''")}'`;
  return isInferred
    ? `CREATE TABLE ${table} AS FROM read_csv(${literal}, header = true, allow_quoted_nulls = false)`
    : `COPY ${table} FROM ${literal} (HEADER, ALLOW_QUOTED_NULLS false)`;
}
