// When two engines' answers count as the same.

/** @typedef {import('./engines.js').Row} Row */

/** The ids of PostgreSQL's types. */
const BOOLEAN = 16;
const INTEGERS = [20, 21, 23];
const FRACTIONS = [700, 701, 1700];
const TIMES = [1082, 1114, 1184];

const TOLERANCE = 1e-9;

/**
 * A value in one form, whichever engine wrote it. Only numbers that need not be exact become numbers.
 * @param {string | null} text
 * @param {number} type
 * @returns {string | number | null}
 */
function normalized(text, type) {
  if (text === null) return null;
  if (type === BOOLEAN) return String(['t', 'true', '1'].includes(text));
  if (TIMES.includes(type))
    return text
      .replace(/\+00$/, '')
      .replace(/\.0+$|(\.\d*[1-9])0+$/, '$1')
      .replace(/ 00:00:00$/, '');
  if (INTEGERS.includes(type)) return text.replace(/\.0+$/, '').replace(/^-0$/, '0');
  return FRACTIONS.includes(type) ? Number(text.replace(/inf$/, 'Infinity')) : text;
}

/**
 * @param {string | number | null} a
 * @param {string | number | null} b
 */
function isSameValue(a, b) {
  if (typeof a !== 'number' || typeof b !== 'number') return a === b;
  return Object.is(a, b) || Math.abs(a - b) <= TOLERANCE * Math.max(1e-3, Math.min(Math.abs(a), Math.abs(b)));
}

/**
 * Says how the rows differ from PostgreSQL's, if they do.
 * @param {{ rows: Row[], types: number[] }} postgres
 * @param {Row[]} rows
 * @param {boolean} isOrdered
 * @returns {string | undefined}
 */
export function difference(postgres, rows, isOrdered) {
  const normalize = (/** @type {Row} */ row) => row.map((text, at) => normalized(text, postgres.types[at]));
  const [missing, extra] = [[], rows.map(normalize)];
  for (const row of postgres.rows.map(normalize)) {
    const isSame = (/** @type {typeof row} */ other) =>
      other.length === row.length && other.every((value, at) => isSameValue(value, row[at]));
    const at = (isOrdered ? extra.slice(0, 1) : extra).findIndex(isSame);
    if (at < 0) missing.push(row);
    else extra.splice(at, 1);
  }
  if (missing.length + extra.length === 0) return undefined;
  return `expected ${JSON.stringify(missing.slice(0, 3))}, got ${JSON.stringify(extra.slice(0, 3))}`;
}
