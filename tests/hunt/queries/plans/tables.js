// The tables of the hunt for faults in plans. All have the same columns, so that any can stand in for another.

/** @typedef {{ name: string, rows: number }} Table */

/** `k` is what tables are joined on, and `g` has a few groups. */
export const COLUMNS = ['id', 'k', 'g', 'v', 's'];

/** How many values `k` has in a table that is large enough. */
export const KEYS = 300;

/**
 * The largest is past the sizes at which the optimizer reorders joins and splits aggregations.
 * @param {import('../../random.js').Random} random
 * @returns {{ tables: Table[], setup: string[] }}
 */
export function makeTables(random) {
  const tables = [
    { name: 'tiny', rows: random.chance(15) ? 0 : 1 + random.below(8) },
    { name: 'small', rows: 15 + random.below(15) },
    { name: 'other', rows: 30 + random.below(30) },
    { name: 'medium', rows: 200 + random.below(200) },
    { name: 'large', rows: 21_000 + random.below(3000) },
  ];
  /** @param {number} bound */
  const scattered = (bound) => `(i * i * ${1 + random.below(90)} + i * ${random.below(900)}) % 10007 % ${bound}`;
  const setup = tables.flatMap(({ name, rows }) => {
    const keys = Math.min(KEYS, 3 + Math.ceil(rows / 2));
    const columns = [
      ['k BIGINT', random.chance(30) ? `i % ${keys}` : scattered(keys)],
      ['g BIGINT', scattered(5)],
      ['v BIGINT', `${scattered(60)} - 20`],
      ['s VARCHAR', `'w' || CAST(${scattered(7)} AS VARCHAR)`],
    ].map(([definition, value]) =>
      random.chance(65)
        ? [definition, `CASE WHEN ${scattered(9)} > 0 THEN ${value} END`]
        : [`${definition} NOT NULL`, value],
    );
    const numbers = `SELECT CAST(n AS BIGINT) AS i FROM generate_series(1, ${rows}) AS series(n)`;
    return [
      `DROP TABLE IF EXISTS ${name}`,
      `CREATE TABLE ${name} (id BIGINT NOT NULL, ${columns.map(([definition]) => definition).join(', ')})`,
      `INSERT INTO ${name} SELECT i, ${columns.map(([, value]) => value).join(', ')} FROM (${numbers}) AS numbers`,
    ];
  });
  return { tables, setup };
}
