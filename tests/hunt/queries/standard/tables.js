// Three small tables with the same columns, in SQL that Headrace, PostgreSQL and DuckDB all take.

/** @typedef {import('../../random.js').Random} Random */

/** @param {string} list */
const quoted = (list) => list.split(';').map((text) => `'${text.replaceAll("'", "''")}'`);

/**
 * A column is named by the letter of its type in the templates. Only some rounds have the extreme values, since one
 * overflow fails a whole query.
 * @type {Record<string, { type: string, usual: string[], extreme: string[] }>}
 */
export const COLUMNS = {
  k: { type: 'INTEGER', usual: ['0', '1', '2', '3'], extreme: [] },
  i: {
    type: 'INTEGER',
    usual: '0 1 -1 2 3 7 -13 100 255 256 40000'.split(' '),
    extreme: ['2147483647', '-2147483647'],
  },
  g: {
    type: 'BIGINT',
    usual: '0 1 -2 5 1700000001 1700000003 -5000000000'.split(' '),
    extreme: ['9223372036854775807', '-9223372036854775807', '9007199254740993'],
  },
  n: {
    type: 'DECIMAL(12, 2)',
    usual: '0.00 0.10 0.20 -0.50 1.50 2.50 19.99 -7.25 1000.05'.split(' '),
    extreme: ['9999999999.99', '-9999999999.99'],
  },
  f: {
    type: 'DOUBLE PRECISION',
    usual: '0e0 1e0 -1.5e0 0.25e0 3.75e0 1e-3 12345.678e0'.split(' '),
    extreme: ['1e15', '-1e100', '1e-100'],
  },
  s: {
    type: 'VARCHAR',
    usual: quoted(";a;A;ab;abc;Zoë;zoë;Łódź; né ;a,b,,c;O'Neil;100%;a_b;12;日本語"),
    extreme: quoted('Straße;İz;😀 ok;a\\b'),
  },
  d: {
    type: 'DATE',
    usual: quoted('2024-02-29;2024-01-31;2023-12-31;2021-01-03;2000-01-01;1970-01-01;1969-12-31;1928-11-18'),
    extreme: quoted('1582-10-15;1066-10-14;1899-12-31;2400-02-29;9000-06-30'),
  },
  t: {
    type: 'TIMESTAMP',
    usual: quoted(
      '2024-02-29 23:59:59;2024-03-01 00:00:00;2024-03-01 00:30:00.25;2023-01-01 12:00:00;1969-12-31 23:59:58.5;1928-11-18 06:15:00',
    ),
    extreme: quoted('1815-06-18 11:30:00;2400-01-01 00:00:01'),
  },
  b: { type: 'BOOLEAN', usual: ['true', 'false'], extreme: [] },
  j: {
    type: 'VARCHAR',
    usual: quoted('{};{"a":1};{"a":"é","b":[1,2]};{"a":null,"b":{"a":true}};[1,"x",null];"a"'),
    extreme: [],
  },
};

/** Each table always goes by one alias, so that a part of a query can be run alone. */
export const TABLES = { x: 't1', y: 't2', z: 't3' };

/**
 * @param {Random} random
 * @returns {string[]}
 */
export function makeTables(random) {
  const hasExtremes = random.chance(35);
  const columns = Object.entries(COLUMNS);
  const declared = columns.map(([name, { type }]) => `${name} ${type}`).join(', ');
  const value = (/** @type {{ usual: string[], extreme: string[] }} */ { usual, extreme }) =>
    random.chance(20) ? 'NULL' : random.pick(hasExtremes && random.chance(20) ? [...extreme, usual[0]] : usual);
  const row = (/** @type {number} */ id) => `(${id + 1}, ${columns.map(([, column]) => value(column)).join(', ')})`;
  return Object.values(TABLES).flatMap((table) => {
    const rows = table === 't3' ? random.several(0, 4, row) : random.several(5, 9, row);
    return [
      `DROP TABLE IF EXISTS ${table}`,
      `CREATE TABLE ${table} (id INTEGER NOT NULL, ${declared})`,
      ...(rows.length > 0 ? [`INSERT INTO ${table} VALUES ${rows.join(', ')}`] : []),
    ];
  });
}
