// The conditions, aggregates and lists of columns that generated queries are made of.

import { COLUMNS } from './tables.js';

/** @typedef {import('../../random.js').Random} Random */

export const JOINS = ['JOIN', 'JOIN', 'LEFT JOIN', 'RIGHT JOIN', 'FULL JOIN'];

/** Here `#` stands for the alias of one table, and `@` for that of another. */
const FILTERS = [
  '#.v > 5',
  '#.g = 1',
  '#.k < 9',
  "#.s <> 'w2'",
  '#.k IS NULL',
  '#.v IS NOT NULL',
  '#.id % 3 = 0',
  '#.k IN (1, 2, 5, 8)',
  '(#.g = 2 OR #.v < 0)',
  'coalesce(#.v, 0) <= 0',
  '#.id < 0',
  '#.v BETWEEN #.g AND #.k',
];
export const KEYED = [
  '#.k = @.k',
  '#.k = @.k',
  '#.k = @.id',
  '#.id = @.id',
  '#.k = @.k AND #.g = @.g',
  '#.k + 1 = @.k',
  '#.k = @.k AND #.v < @.v',
  '(#.k = @.k OR #.id = @.id)',
  '(#.k = @.id OR #.id = @.k AND #.g <> @.g OR #.k = @.k)',
  '#.k BETWEEN @.k AND @.k + 1',
  '#.id > @.k AND #.id <= @.k + @.g',
  '#.k >= @.k AND #.k < @.id AND #.id = @.v',
];
/** These match a large share of all pairs. */
export const LOOSE = [
  '#.g = @.g',
  '#.s = @.s',
  '#.v < @.v',
  '#.k IS NOT DISTINCT FROM @.k',
  '#.v >= @.k AND #.g < @.g',
  '(#.g = @.g OR #.s = @.s)',
  '#.k <> @.k',
  '(#.v = @.v OR @.v IS NULL)',
  '@.g > 1',
];
const AGGREGATES = [
  'count(*)',
  'count(#.v)',
  'sum(#.v)',
  'sum(#.v + 1)',
  'min(#.v)',
  'max(#.k)',
  'sum(CAST(#.g AS INTEGER) - 2)',
];

/** @param {string} template @param {string} first @param {string} [second] */
export const fill = (template, first, second = '') => template.replaceAll('#', first).replaceAll('@', second);

/** @param {string} alias @param {Record<string, string>} [changed] */
export const columnsOf = (alias, changed = {}) =>
  COLUMNS.map((name) => (changed[name] ? `${changed[name]} AS ${name}` : `${alias}.${name}`)).join(', ');

/** @param {Random} random @param {string} alias */
export function filterOn(random, alias) {
  return fill(random.pick(FILTERS), alias);
}

/** @param {Random} random @param {string} alias */
export function aggregateOf(random, alias) {
  return `CAST(${fill(random.pick(AGGREGATES), alias)} AS BIGINT)`;
}

/** By every column, so that only equal rows tie. @param {Random} random @param {string} alias */
export function totalOrder(random, alias) {
  const first = random.below(COLUMNS.length);
  const direction = random.pick(['NULLS LAST', 'DESC NULLS LAST', 'NULLS FIRST']);
  const names = [...COLUMNS.slice(first), ...COLUMNS.slice(0, first)];
  return names.map((name) => `${alias}.${name} ${direction}`).join(', ');
}

/** @param {Random} random @param {string} a @param {string} b @returns {[string, string]} */
export function inAnyOrder(random, a, b) {
  return random.chance(50) ? [a, b] : [b, a];
}

/** @param {Random} random @param {string[]} aliases */
export function mixedColumns(random, aliases) {
  return COLUMNS.map((name) => `${random.pick(aliases)}.${name}`).join(', ');
}
