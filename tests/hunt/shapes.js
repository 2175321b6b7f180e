// SQL that is very deep or very long. Each function makes a script of a given size.

const times = (count, make, separator = ', ') => Array.from({ length: count }, (_, at) => make(at)).join(separator);
const nest = (before, inner, after) => (depth) => `${before.repeat(depth)}${inner}${after.repeat(depth)}`;
const select = (make) => (depth) => `SELECT ${make(depth)} FROM numbers(2)`;
const aliases = (step) => (depth) =>
  `WITH number AS a0, ${times(depth, (at) => `${step(`a${at}`)} AS a${at + 1}`)} SELECT a${depth} FROM numbers(2)`;
const tables = (step) => (depth) =>
  `WITH t0 AS (SELECT number AS n FROM numbers(1)), ${times(depth, (at) => `t${at + 1} AS (${step(`t${at}`)})`)}
  SELECT n FROM t${depth}`;

/** At any depth, each gives an answer or an error that names a limit. */
export const DEEP = {
  parentheses: select(nest('(', 'number', ')')),
  calls: select(nest('abs(', 'number', ')')),
  sums: select(nest('number + ', '1', '')),
  negations: select(nest('NOT ', 'number', '')),
  conditionals: select(nest('if(number = 7, toString(number), ', "'a'", ')')),
  arrays: select(nest('[', 'number', ']')),
  tuples: select(nest('tuple(', 'number', ')')),
  lambdas: select(nest('arraySum(x -> ', 'number', ', [1])')),
  casts: select(nest('', 'number', '::UInt64')),
  betweens: select(nest('(', 'number', ' BETWEEN 0 AND 1)')),
  types: (depth) => `SELECT CAST([], '${nest('Array(', 'UInt8', ')')(depth)}')`,
  'scalar subqueries': (depth) => `SELECT ${nest('(SELECT ', '1', ')')(depth)}`,
  'subqueries in FROM': nest('SELECT number + 1 AS number FROM (', 'SELECT number FROM numbers(2)', ') ORDER BY 1'),
  'subqueries in IN': nest('SELECT number FROM numbers(2) WHERE number IN (', 'SELECT 1', ')'),
  'unions in parentheses': nest('SELECT 1 UNION DISTINCT (', 'SELECT 1', ')'),
  'mixed set operations': (depth) =>
    `SELECT 1 ${times(depth, (at) => `${at % 2 ? 'UNION ALL' : 'EXCEPT'} SELECT 2`, ' ')}`,
  intersections: (depth) => times(depth, () => 'SELECT 1', ' INTERSECT '),
  joins: (depth) =>
    `SELECT count() FROM numbers(1) AS t ${times(depth, (at) => `LEFT JOIN numbers(1) AS t${at} ON t.number = t${at}.number`, ' ')}`,
  'array joins': (depth) => `SELECT count() FROM numbers(1) ${times(depth, (at) => `ARRAY JOIN [1] AS e${at}`, ' ')}`,
  windows: select((depth) => times(depth, (at) => `count() OVER (ORDER BY number + ${at})`)),
  aliases: aliases((name) => `${name} + 1`),
  'aliases that double': aliases((name) => `${name} + ${name}`),
  'aliases that nest arrays': aliases((name) => `[${name}]`),
  'aliases that double a tuple': aliases((name) => `(${name}, ${name})`),
  'WITH tables': tables((name) => `SELECT n + 1 AS n FROM ${name} WHERE n >= 0`),
  'WITH tables that double': tables((name) => `SELECT n FROM ${name} UNION DISTINCT SELECT n FROM ${name}`),
  'WITH tables of deep expressions': tables(
    (name) => `SELECT ${nest('abs(', 'n', ')')(50)} AS n FROM ${name} WHERE n < 9`,
  ),
  'WITH tables of doubling expressions': tables((name) => `SELECT n + n AS n FROM ${name} WHERE n < 9`),
  comments: (depth) => `SELECT 1 ${nest('/* ', '', ' */')(depth)}`,
  'JSON in a function': (depth) =>
    `SELECT JSONExtractRaw('${nest('[', '1', ']')(depth)}', 1), isValidJSON('${nest('{"a":', '1', '}')(depth)}')`,
  'JSON in a file': (depth) => `SELECT * FROM format(JSONEachRow, '{"a":${nest('[', '1', ']')(depth)}}')`,
  'arrays in CSV': (depth) => `SELECT * FROM format(CSV, '"${nest('[', '1', ']')(depth)}"')`,
};

/** For each, the size that people bring, and the script and its answer for a size. */
export const FLAT = {
  'UNION ALL arms': [
    3000,
    (size) => [`SELECT count() FROM (${times(size, (at) => `SELECT ${at}`, ' UNION ALL ')})`, size],
  ],
  'OR terms': [
    5000,
    (size) => [`SELECT count() FROM numbers(100) WHERE ${times(size, (at) => `number = ${2 * at}`, ' OR ')}`, 50],
  ],
  'AND terms': [
    5000,
    (size) => [`SELECT count() FROM numbers(100) WHERE ${times(size, (at) => `number != ${2 * at}`, ' AND ')}`, 50],
  ],
  'CASE branches': [
    3000,
    (size) => [
      `SELECT sum(CASE ${times(size, (at) => `WHEN number = ${at} THEN ${at}`, ' ')} END) FROM numbers(5)`,
      10,
    ],
  ],
  'IN numbers': [
    100_000,
    (size) => [`SELECT count() FROM numbers(100) WHERE number IN (${times(size, (at) => 2 * at)})`, 50],
  ],
  'IN strings': [
    100_000,
    (size) => [
      `SELECT count() FROM numbers(100) WHERE toString(number) IN (${times(size, (at) => `'${2 * at}'`)})`,
      50,
    ],
  ],
  'IN tuples': [
    20_000,
    (size) => [`SELECT count() FROM numbers(100) WHERE (number, 1) IN (${times(size, (at) => `(${2 * at}, 1)`)})`, 50],
  ],
  'scalar subqueries': [
    1000,
    (size) => [
      `SELECT arraySum([${times(size, (at) => `assumeNotNull((SELECT max(number) FROM numbers(${at}, 1)))`)}])`,
      (size * (size - 1)) / 2,
    ],
  ],
  'array elements': [100_000, (size) => [`SELECT length([${times(size, (at) => at)}])`, size]],
  aggregates: [
    2000,
    (size) => [`SELECT c7 FROM (SELECT ${times(size, (at) => `sum(number + ${at}) AS c${at}`)} FROM numbers(1))`, 7],
  ],
  columns: [
    2000,
    (size) => [
      `CREATE OR REPLACE TABLE wide (${times(size, (at) => `c${at} UInt32`)}) ENGINE = MergeTree ORDER BY c0;
      INSERT INTO wide VALUES (${times(size, (at) => at)}); INSERT INTO wide SELECT * FROM wide;
      SELECT sum(arraySum([*])) FROM (SELECT DISTINCT * FROM wide ORDER BY c1)`,
      (size * (size - 1)) / 2,
    ],
  ],
  'rows of VALUES': [
    100_000,
    (size) => [
      `CREATE OR REPLACE TABLE long (n UInt32, s String) ENGINE = Memory;
      INSERT INTO long VALUES ${times(size, (at) => `(${at} + 1, 'a')`)}; SELECT max(n) FROM long`,
      size,
    ],
  ],
  statements: [5000, (size) => [times(size, (at) => `SELECT ${at + 1}`, ';'), size]],
};
