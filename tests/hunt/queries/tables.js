// Tables of awkward values: NULLs, NaN, the ends of each range, and no rows at all.

const words = (text) => text.split(' ');
const quoted = (...texts) => texts.map((text) => `'${text}'`);
const SMALL = words('0 1 1 2 3 7 100');
const SIGNED = [...SMALL, ...words('-1 -2 -7')];

/** For each type, the kind of expression that it can stand for, and its values. */
const TYPES = {
  UInt8: ['integer', [...SMALL, '128', '255']],
  UInt16: ['integer', [...SMALL, '256', '65535']],
  UInt32: ['integer', [...SMALL, '2147483648', '4294967295']],
  UInt64: ['integer', [...SMALL, ...words('9007199254740993 9223372036854775808 18446744073709551615')]],
  Int8: ['integer', [...SIGNED, '127', '-128']],
  Int16: ['integer', [...SIGNED, '32767', '-32768']],
  Int32: ['integer', [...SIGNED, '2147483647', '-2147483648']],
  Int64: ['integer', [...SIGNED, '9223372036854775807', '-9223372036854775808']],
  // Sums of eighths are exact in any order.
  Float32: ['float', words('0 1 -1 0.5 2.5 -2.5 0.125 100 nan inf -inf')],
  Float64: ['float', words('0 1 -1 0.5 1.5 -0.375 7 4294967296 nan inf -inf')],
  'Decimal(9, 2)': ['decimal', words('0 1 -1 0.01 2.5 -2.55 9999999.99 -9999999.99')],
  'Decimal(18, 4)': ['decimal', words('0 1 0.0001 2.5 -7.1234 100 99999999.9999')],
  String: [
    'string',
    quoted('', 'a', 'a', 'A', 'ab', 'abc', 'a b', ' a ', '%', '12', '-3', 'né', 'a\\0', 'abcdefghijklmnopq'),
  ],
  Date: ['date', quoted('1970-01-01', '1999-12-31', '2024-02-29', '2024-03-01', '2024-03-01', '2149-06-06')],
  DateTime: [
    'time',
    quoted('1970-01-01 00:00:00', '2024-02-29 23:59:59', '2024-03-01 00:00:00', '2106-02-07 06:28:15'),
  ],
  'Array(Int32)': ['array', words('[] [0] [1] [1,2,3] [3,1,1] [-1,2147483647] [7,0,-2,7]')],
};

const KINDS = words('integer integer integer float decimal string string date time array');

export const valuesOf = (kind) => Object.values(TYPES).flatMap(([own, values]) => (own === kind ? values : []));

function column(random, kind, index) {
  const base = random.pick(Object.keys(TYPES).filter((type) => TYPES[type][0] === kind));
  const isNullable = kind !== 'array' && random.chance(40);
  const plain = isNullable ? `Nullable(${base})` : base;
  const values = TYPES[base][1].map((value) => (kind === 'decimal' ? `'${value}'` : value));
  return {
    name: `c${index}`,
    kind,
    isNullable,
    type: kind === 'string' && random.chance(30) ? `LowCardinality(${plain})` : plain,
    values: [...values, ...(isNullable ? ['NULL', 'NULL'] : [])].map((value) => `CAST(${value}, '${plain}')`),
  };
}

function table(random, name, rows) {
  const columns = KINDS.map((kind, index) => column(random, kind, index));
  // A column in runs lets granules be skipped.
  const place = () =>
    random.chance(25) ? `intDiv(number, ${1 + (rows >> 2)})` : `intHash32(number + ${random.below(1e9)})`;
  const picks = columns.map(({ values }) => `[${values.join(', ')}][1 + ${place()} % ${values.length}]`);
  const cut = random.below(rows + 1);
  const keys = columns.filter(({ kind, isNullable }) => !isNullable && kind !== 'array').map(({ name }) => name);
  const order = [...new Set(random.several(0, 2, () => random.pick([...keys, 'id'])))].join(', ');
  return {
    name,
    rows,
    columns: [{ name: 'id', kind: 'integer' }, ...columns],
    engine: random.chance(25) ? 'Memory' : `MergeTree ORDER BY (${order})`,
    statements: (engine) => [
      `CREATE OR REPLACE TABLE ${name} (id UInt32, ${columns.map((own) => `${own.name} ${own.type}`).join(', ')}) ENGINE = ${engine}`,
      ...[`0, ${cut}`, `${cut}, ${rows - cut}`].map(
        (range) => `INSERT INTO ${name} SELECT number, ${picks.join(', ')} FROM numbers(${range})`,
      ),
    ],
  };
}

/** In each, `id` is unique. The last spans several granules. */
export function makeTables(random) {
  const sizes = [random.below(2), 5 + random.below(10), 20 + random.below(30), 17_000 + random.below(5000)];
  return sizes.map((rows, index) => table(random, `t${index}`, rows));
}
