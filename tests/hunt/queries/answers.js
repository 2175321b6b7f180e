// Whether two answers are the same. An answer is `{ text }` in TSVWithNamesAndTypes, or `{ error, message }`.

/** Floats are added in any order, and 0 and -0 are one key. */
function plainFloat(text) {
  const number = Number(text);
  return Number.isFinite(number) ? String(Number(number.toPrecision(6))) : text.replace('-nan', 'nan');
}

/** Names are left out, since every column has an alias. `LowCardinality` is only a name in Headrace. */
function linesOf({ text, error }, isOrdered) {
  if (error) return [`! ${error}`];
  const all = text.split('\n').slice(0, -1);
  // Where there are totals and no rows, chdb writes them before the names.
  const [, header, ...rows] = all[0] === '' ? [...all.slice(2), ...all.slice(0, 2)] : all;
  const types = header.split('\t').map((type) => type.replace(/LowCardinality\((.*)\)/, '$1'));
  const plain = (cell, column) => (types[column].includes('Float') && cell ? plainFloat(cell) : cell);
  const lines = header.includes('Float') ? rows.map((row) => row.split('\t').map(plain).join('\t')) : rows;
  return [types.join('\t'), ...(isOrdered ? lines : lines.sort())];
}

/** The first line that differs, or nothing. */
export function difference(expected, found, isOrdered) {
  if (expected.text !== undefined && expected.text === found.text) return undefined;
  const [left, right] = [expected, found].map((answer) => linesOf(answer, isOrdered));
  for (let line = 0; line < Math.max(left.length, right.length); line++) {
    if (left[line] === right[line]) continue;
    const show = (lines, { message }) =>
      `${message ? `${lines[0]} ${message}` : lines[line]} (${lines.length - 1} rows)`;
    return `line ${line}\n  expected ${show(left, expected)}\n  found    ${show(right, found)}`;
  }
  return undefined;
}
