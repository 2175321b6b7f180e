// Random SELECTs. Each has one right answer: nothing depends on the order in which rows happen to arrive.

import { Expressions, KINDS, SCALARS } from './expressions.js';

/** The kind of each result, and its form. */
const AGGREGATES = [
  ['integer', 'count()'],
  ['integer', '<count|uniqExact>({scalar})'],
  ['integer', 'count(DISTINCT {string})'],
  ['integer', '<sum|min|max|sumDistinct|sumOrNull|minOrNull|groupBitOr|groupBitXor>({integer})'],
  ['integer', '<sumIf|minIf|maxIf|uniqExactIf>({integer}, {condition})'],
  ['integer', 'countIf({condition})'],
  ['integer', '<sumArray|maxArray>({array})'],
  ['integer', 'quantileExact(<0|0.25|0.5|1>)({integer})'],
  ['integer', '<argMin|argMax>({integer}, {unique})'],
  ['float', '<sum|avg>({float:column})'],
  ['float', '<avg|varPop|stddevSamp>(toInt8({integer}))'],
  ['float', '<min|max>({float:column})'],
  ['decimal', '<sum|min|max>({decimal})'],
  ['string', '<min|max>({string})'],
  ['string', '<argMin|argMax>({string}, {unique})'],
  ['date', '<min|max>({date})'],
  ['time', '<min|max>({time})'],
  ['array', 'arraySort(groupUniqArray(toInt8({integer})))'],
];

const PEER_FUNCTIONS = [
  'count()',
  '<sum|min|max|count|uniqExact>({integer})',
  '<sum|avg>({float:column})',
  '<min|max>({string})',
  '<sum|max>({decimal})',
  'countIf({condition})',
];
const ROW_FUNCTIONS = [
  ...PEER_FUNCTIONS,
  '<first_value|last_value>({scalar})',
  '<lagInFrame|leadInFrame>({scalar}, <0|1|2>)',
  'nth_value({scalar}, <1|2|5>)',
  'groupArray({integer})',
];
const FRAME =
  '<UNBOUNDED PRECEDING|40 PRECEDING|2 PRECEDING|CURRENT ROW> AND <CURRENT ROW|1 FOLLOWING|UNBOUNDED FOLLOWING>';

const JOINS = [
  ...['INNER', 'INNER', 'LEFT', 'LEFT', 'RIGHT', 'FULL'].map((kind) => [kind, 'ab']),
  ['LEFT SEMI', 'a'],
  ['LEFT ANTI', 'a'],
  ['RIGHT SEMI', 'b'],
  ['RIGHT ANTI', 'b'],
];
const KEY_KINDS = ['integer', 'integer', 'string', 'date', 'decimal'];

const named = (expressions) => expressions.map((sql, index) => `${sql} AS r${index}`).join(', ');

export class Selects {
  #aliases = 0;

  constructor(random, tables) {
    this.random = random;
    this.tables = tables;
  }

  /** `isOrdered` says whether the order of the rows is part of the answer. */
  next() {
    const { random } = this;
    this.#aliases = 0;
    const shapes = ['rows', 'rows', 'rows', 'groups', 'groups', 'groups', 'window', 'sorted', 'set', 'subquery'];
    const { sql, isOrdered = false } = this[random.pick(shapes)]();
    const settings = ['join_use_nulls', 'group_by_use_nulls'].filter(() => random.chance(15));
    return { sql, isOrdered, settings: Object.fromEntries(settings.map((name) => [name, 1])) };
  }

  /** A source has its SQL, its columns and, if its rows have one, a unique key. */
  #table(mayBeLarge) {
    const { random, tables } = this;
    const table = mayBeLarge && random.chance(6) ? tables[3] : tables[random.pick([0, 1, 1, 1, 2, 2, 2, 2])];
    const alias = `s${this.#aliases++}`;
    const columns = table.columns.map(({ name, kind }) => ({ name: `${alias}.${name}`, kind }));
    return { sql: `${table.name} AS ${alias}`, columns, unique: `${alias}.id` };
  }

  #derived() {
    const { random } = this;
    const source = this.#source(false);
    const on = new Expressions(random, source.columns);
    const kinds = ['integer', 'string', ...random.several(1, 3, () => random.pick(SCALARS))];
    const isGrouped = random.chance(35);
    // Groups of floats would keep either of 0 and -0.
    const outputs = kinds.map((kind) => (isGrouped && kind === 'float' ? on.column(kind) : on.of(kind)));
    const tail = isGrouped ? ' GROUP BY ALL' : random.chance(20) ? ` ORDER BY ALL LIMIT ${random.below(9)}` : '';
    const alias = `s${this.#aliases++}`;
    const list = outputs.map((sql, index) => `${sql} AS ${alias}_${index}`).join(', ');
    return {
      sql: `(SELECT ${list} FROM ${source.sql}${this.#where(on)}${tail}) AS ${alias}`,
      columns: kinds.map((kind, index) => ({ name: `${alias}.${alias}_${index}`, kind })),
    };
  }

  #join(a) {
    const { random } = this;
    const b = random.chance(20) ? this.#derived() : this.#table(false);
    if (random.chance(8)) return { sql: `${a.sql} CROSS JOIN ${b.sql}`, columns: [...a.columns, ...b.columns] };
    const [left, right, both] = [a.columns, b.columns, [...a.columns, ...b.columns]].map(
      (columns) => new Expressions(random, columns),
    );
    const [kind, seen] = random.pick(JOINS);
    const keys = random.several(1, 2, () => random.pick(KEY_KINDS));
    const conditions = keys.map((key) => `${left.column(key)} = ${right.column(key)}`);
    if (random.chance(30)) conditions.push(random.pick([left, right, both]).of('condition', 1));
    const columns = [...seen].flatMap((side) => ({ a, b })[side].columns);
    return {
      sql: `${a.sql} ${kind} JOIN ${b.sql} ON ${conditions.join(random.chance(90) ? ' AND ' : ' OR ')}`,
      columns,
    };
  }

  #source(mayBeLarge) {
    const { random } = this;
    const choice = this.#aliases > 2 ? 99 : random.below(100);
    if (choice < 12) return this.#derived();
    if (choice < 36) return this.#join(this.#table(false));
    if (choice < 40) return this.#join(this.#join(this.#table(false)));
    if (choice > 44) return this.#table(mayBeLarge);
    const { sql, columns } = this.#table(mayBeLarge);
    const name = `e${this.#aliases++}`;
    const array = new Expressions(random, columns).of('array');
    return {
      sql: `${sql} ${random.pick(['', 'LEFT '])}ARRAY JOIN ${array} AS ${name}`,
      columns: [...columns, { name, kind: 'integer' }],
    };
  }

  #where(on) {
    return this.random.chance(50) ? ` WHERE ${on.of('condition')}` : '';
  }

  #direction() {
    return this.random.pick(['', '', ' DESC', ' NULLS FIRST', ' DESC NULLS FIRST']);
  }

  rows() {
    const { random } = this;
    const source = this.#source(false);
    const on = new Expressions(random, source.columns);
    const outputs = random.several(1, 3, () => on.of(random.pick(KINDS), random.below(4)));
    return {
      sql: `SELECT ${random.chance(15) ? 'DISTINCT ' : ''}${named(outputs)} FROM ${source.sql}${this.#where(on)}`,
    };
  }

  groups() {
    const { random } = this;
    const source = this.#source(true);
    const on = new Expressions(random, source.columns);
    const keys = [...new Set(random.several(0, 2, () => on.of(random.pick(KINDS), random.below(2))))];
    const usable = AGGREGATES.filter(([, form]) => source.unique || !form.includes('{unique}'));
    const aggregates = random.several(1, 3, () => random.pick(usable));
    const outputs = aggregates.map(([, form]) => on.fill(form.replace('{unique}', source.unique)));
    let sql = `SELECT ${named([...keys, ...outputs])} FROM ${source.sql}${this.#where(on)}`;
    if (keys.length > 0) {
      const modifier = random.pick(['', '', '', '', '', ' WITH ROLLUP', ' WITH CUBE', ' WITH TOTALS']);
      sql += ` GROUP BY ${keys.map((_, index) => `r${index}`).join(', ')}${modifier}`;
      if (modifier) return { sql };
    }
    const results = aggregates.map(([kind], index) => ({ name: `r${keys.length + index}`, kind }));
    const exact = results.filter(({ kind }) => kind !== 'float');
    return { sql: random.chance(25) ? `${sql} HAVING ${new Expressions(random, exact).of('condition', 1)}` : sql };
  }

  window() {
    const { random } = this;
    const source = this.#table(false);
    const on = new Expressions(random, source.columns);
    const call = () => {
      const partition = random.chance(60) ? `PARTITION BY ${on.of('scalar', random.below(2))} ` : '';
      const key = `${on.column(random.pick(SCALARS))}${this.#direction()}`;
      const total = `${partition}ORDER BY ${key}, ${source.unique}`;
      const form = random.pick([
        `${random.pick(ROW_FUNCTIONS)} OVER (${total} ROWS BETWEEN ${FRAME})`,
        `${random.pick(PEER_FUNCTIONS)} OVER (${partition}ORDER BY ${key})`,
        `${random.pick(PEER_FUNCTIONS)} OVER (${partition})`,
        `${random.pick(PEER_FUNCTIONS)} OVER (${partition}ORDER BY toInt32(toInt8({integer}))<| DESC> RANGE BETWEEN ${FRAME})`,
        `<rank|dense_rank|percent_rank>() OVER (${partition}ORDER BY ${key})`,
        `<row_number()|ntile(3)|lag({integer})|lead({string}, 2)> OVER (${total})`,
      ]);
      return on.fill(form);
    };
    return {
      sql: `SELECT ${named([source.unique, ...random.several(1, 2, call)])} FROM ${source.sql}${this.#where(on)}`,
    };
  }

  sorted() {
    const { random } = this;
    const source = this.#source(true);
    const on = new Expressions(random, source.columns);
    const outputs = random.several(1, 3, () => on.of(random.pick(KINDS)));
    const order = outputs.map((_, index) => `r${index}${this.#direction()}`).join(', ');
    const limit = on.fill(
      random.pick(['<0|1|3|10|200>', '<1|5> OFFSET <1|4|9000>', '<1|3> WITH TIES', '<1|2> BY r0 LIMIT 50']),
    );
    const sql = `SELECT ${named(outputs)} FROM ${source.sql}${this.#where(on)} ORDER BY ${order} LIMIT ${limit}`;
    return { sql, isOrdered: true };
  }

  set() {
    const { random } = this;
    const kinds = random.several(1, 2, () => random.pick(SCALARS));
    const arms = random.several(2, 3, () => {
      const source = this.#table(false);
      const on = new Expressions(random, source.columns);
      return `SELECT ${named(kinds.map((kind) => on.of(kind, random.below(2))))} FROM ${source.sql}${this.#where(on)}`;
    });
    const operators = ['UNION ALL', 'UNION DISTINCT', 'INTERSECT', 'EXCEPT', 'INTERSECT DISTINCT', 'EXCEPT DISTINCT'];
    return { sql: arms.join(` ${random.pick(operators)} `) };
  }

  subquery() {
    const { random } = this;
    const [outer, inner] = [this.#table(false), this.#table(true)];
    const [outside, inside] = [outer, inner].map(({ columns }) => new Expressions(random, columns));
    const kind = random.pick(KEY_KINDS);
    const rows = `FROM ${inner.sql}${this.#where(inside)}`;
    const test = random.pick([
      `${outside.of(kind)} ${random.pick(['IN', 'NOT IN'])} (SELECT ${inside.of(kind)} ${rows})`,
      `${outside.of(kind)} ${inside.of('comparison')} (SELECT ${random.pick('min max')}(${inside.of(kind)}) ${rows})`,
      `${random.pick(['', 'NOT '])}EXISTS (SELECT 1 FROM ${inner.sql} WHERE ${inside.column(kind)} = ${outside.column(kind)})`,
    ]);
    const asValue = `SELECT ${named([outer.unique, test])} FROM ${outer.sql}`;
    return { sql: random.chance(40) ? asValue : `SELECT ${named([outer.unique])} FROM ${outer.sql} WHERE ${test}` };
  }
}
