// Compares answers, allowing for rounding and for any choice among rows that tie.

const RELATIVE_ERROR = 1e-9;

/** The text with what is inside quotes and parentheses blanked out, at the same positions. */
function topLevel(sql) {
  let depth = 0;
  return sql
    .replace(/'(?:[^']|'')*'/g, (quoted) => '_'.repeat(quoted.length))
    .replace(/[^]/g, (character) => {
      depth += (character === '(') - (character === ')');
      return depth > 0 ? '_' : character;
    });
}

/** The query without its LIMIT, and with its sort keys as further columns, whose positions are `keys`. */
export function withoutLimit(query, columnCount) {
  const [, sql, offset = 0] = query.match(/^([^]*?)(?:\s+LIMIT \d+(?:\s+OFFSET (\d+))?)?[\s;]*$/i);
  const outline = topLevel(sql);
  const orderBy = /\bORDER BY\s/i.exec(outline);
  if (!orderBy) return { sql, offset: Number(offset), keys: [] };
  let at = orderBy.index + orderBy[0].length;
  const expressions = outline
    .slice(at)
    .split(',')
    .map(({ length }) => sql.slice(at, (at += length + 1) - 1).trim())
    .map((key) => key.replace(/(\s+(ASC|DESC))?(\s+NULLS \w+)?$/i, ''));
  const keys = expressions.map((key, index) => (/^\d+$/.test(key) ? key - 1 : columnCount + index));
  const added = expressions.map((key, index) => `, ${key} AS sort_key_${index}`).join('');
  const from = outline.search(/\sFROM\s/i);
  return { sql: sql.slice(0, from) + added + sql.slice(from), offset: Number(offset), keys };
}

/** `lastDigit` is the unit of a Decimal's last digit, to which ClickHouse cuts a quotient. */
function isSame(value, expected, lastDigit = 0) {
  if (value === null || expected === null) return value === expected;
  if (expected instanceof Date) return new Date(value).getTime() === expected.getTime();
  if (typeof expected === 'bigint') return (Number.isInteger(value) ? BigInt(value) : value) === expected;
  if (typeof expected !== 'number') return value === expected;
  const error = Math.abs(Number(value) - expected);
  if (Object.is(value, expected) || error === 0) return true;
  const areSmallIntegers = Number.isSafeInteger(value) && Number.isSafeInteger(expected);
  return !areSmallIntegers && error < Math.max(0.999 * lastDigit, RELATIVE_ERROR * Math.abs(expected));
}

/**
 * Each row of the answer must be one of those that tie with the reference's row at the same position, and none may be
 * used twice. A column of the reference is a function of the row's number.
 */
export function disagreement({ types, rows }, { rowCount, columns }, { offset, keys }) {
  const lastDigits = types.map((type) => 10 ** -(type.match(/Decimal\(\d+, (\d+)\)/)?.[1] ?? Infinity));
  for (let first = 0; first < rows.length;) {
    const key = keys.map((column) => columns[column](offset + first));
    const ties = (row) => keys.every((column, index) => isSame(columns[column](row), key[index]));
    let [start, end] = [offset + first, offset + first + 1];
    while (start > 0 && ties(start - 1)) start--;
    while (end < rowCount && ties(end)) end++;
    const unmatched = rows.slice(first, end - offset);
    for (let row = start; row < end && unmatched.length > 0; row++) {
      const read = [];
      const matches = (value, at) => isSame(value, (read[at] ??= columns[at](row)), lastDigits[at]);
      const found = unmatched.findIndex((values) => values.every(matches));
      if (found >= 0) unmatched.splice(found, 1);
    }
    if (unmatched.length > 0) {
      const position = rows.indexOf(unmatched[0]);
      const expected = types.map((_, at) => columns[at](offset + position));
      return `Row ${position + 1} is (${unmatched[0].join(', ')}), where duckdb-wasm has (${expected.join(', ')})`;
    }
    first = end - offset;
  }
  return undefined;
}
