// Queries that are trees of relations. Every relation has the tables' columns, and one answer whatever the plan.

import {
  JOINS,
  KEYED,
  LOOSE,
  aggregateOf,
  columnsOf,
  fill,
  filterOn,
  inAnyOrder,
  mixedColumns,
  totalOrder,
} from './fragments.js';
import { COLUMNS, KEYS } from './tables.js';

/**
 * @typedef {{ sql: string, rows: number }} Relation `sql` is a name or a query in parentheses. `rows` is a guess.
 * @typedef {{ rows: number, depth: number, outer: string[] }} Place The most rows and levels that a relation may have
 * there, and the aliases of the queries around it, whose columns it may read.
 */

const FEW_ROWS = 60;
const SOME_ROWS = 400;
const MANY_ROWS = 30_000;

class Generator {
  #random;
  /** @type {Relation[]} The tables, and those of WITH so far. */
  #named;
  #aliases = 0;
  /** @type {{ name: string, sql: string }[]} */
  #common = [];
  /** @type {string[]} Each relation that can run by itself, as a query. */
  parts = [];

  /** @param {import('../../random.js').Random} random @param {import('./tables.js').Table[]} tables */
  constructor(random, tables) {
    this.#random = random;
    this.#named = tables.map(({ name, rows }) => ({ sql: name, rows }));
  }

  /** @param {number} rows */
  query(rows) {
    const random = this.#random;
    random.several(0, random.pick([0, 1, 2]), () => this.#declare(rows));
    const place = { rows, depth: 1 + random.below(rows > SOME_ROWS ? 2 : 3), outer: [] };
    const kinds = rows > SOME_ROWS ? [this.#summarized, this.#grouped, this.#composed] : [this.#composed];
    const kind = random.pick(kinds);
    return this.#standalone(kind.call(this, kind === this.#composed ? place : { ...place, depth: 1 }));
  }

  /** @param {Relation} relation */
  #standalone({ sql, rows }) {
    const summary = 'g, s, count(*), sum(id), sum(k), count(v), sum(v * (id % 7))';
    let query = rows > 2000 ? `SELECT ${summary} FROM ${sql} AS result GROUP BY g, s` : sql.slice(1, -1);
    const used = [];
    for (const table of this.#common.toReversed()) {
      if ([query, ...used].some((text) => text.includes(table.name))) used.unshift(table.sql);
    }
    if (used.length > 0 && query.startsWith('(')) query = `SELECT * FROM (${query}) AS result`;
    return used.length > 0 ? `WITH RECURSIVE ${used.join(', ')} ${query}` : query;
  }

  /** @param {number} rows */
  #declare(rows) {
    const [random, name] = [this.#random, `shared${this.#common.length}`];
    const body = random.chance(35) ? this.#recursive(name) : this.#composed({ rows, depth: 1, outer: [] });
    this.#common.push({ name, sql: `${name} AS ${body.sql}` });
    // Several times, so that it is likely to be read more than once.
    this.#named.push(...Array(3).fill({ sql: name, rows: body.rows }));
  }

  /** `id` counts the rounds. @param {string} name */
  #recursive(name) {
    const random = this.#random;
    const [start, joined] = [this.#relation({ rows: 30, depth: random.below(2), outer: [] }), this.#leaf(FEW_ROWS)];
    const [a, r, b] = [this.#alias(), this.#alias(), this.#alias()];
    const wide = (/** @type {string} */ value) => `CAST(${value} AS BIGINT)`;
    const first = columnsOf(a, { id: wide('0'), k: wide(`${a}.k`), g: wide(`${a}.g`), v: wide(`${a}.v`) });
    const step = random.pick([
      `SELECT ${columnsOf(r, { id: `${r}.id + 1`, k: `(${r}.k + 3) % 7` })} FROM ${name} AS ${r} WHERE`,
      `SELECT ${columnsOf(r, { id: `${r}.id + 1`, k: wide(`${b}.k`) })} FROM ${name} AS ${r} JOIN ${joined.sql} AS ${b} ON ${r}.k = ${b}.id WHERE`,
      `SELECT ${columnsOf(r, { id: `${r}.id + 1` })} FROM ${name} AS ${r} WHERE ${this.#test({ rows: FEW_ROWS, depth: 1, outer: [] }, r)} AND`,
    ]);
    const union = random.pick(['UNION', 'UNION ALL']);
    return { sql: `(SELECT ${first} FROM ${start.sql} AS ${a} ${union} ${step} ${r}.id < 3)`, rows: 2 * start.rows };
  }

  #alias() {
    return `t${this.#aliases++}`;
  }

  /** Mostly one of the largest that fit. @param {number} rows */
  #leaf(rows) {
    const fitting = this.#named.filter((table) => table.rows <= Math.max(rows, 30));
    const large = fitting.filter((table) => table.rows * 10 > rows);
    return this.#random.pick(large.length > 0 && this.#random.chance(rows > SOME_ROWS ? 95 : 70) ? large : fitting);
  }

  /** @param {Place} place @returns {Relation} */
  #relation(place) {
    if (place.depth > 0) return this.#composed(place);
    return place.outer.length > 0 && this.#random.chance(70) ? this.#correlated(place) : this.#leaf(place.rows);
  }

  /** @param {Place} place @param {number} [rows] */
  #input(place, rows = place.rows) {
    const relation = this.#relation({ ...place, rows, depth: this.#random.below(place.depth) });
    const alias = this.#alias();
    return { ...relation, alias, from: `${relation.sql} AS ${alias}` };
  }

  /** @param {Place} place @returns {Relation} */
  #composed(place) {
    const kinds = [this.#filtered, this.#computed, this.#joined, this.#joined, this.#chained, this.#lateral];
    kinds.push(this.#grouped, this.#windowed, this.#limited, this.#combined);
    const relation = this.#random.pick(kinds).call(this, place);
    if (place.outer.length === 0) this.parts.push(this.#standalone(relation));
    return relation;
  }

  /** @param {Place} place */
  #correlated(place) {
    const [random, table, alias] = [this.#random, this.#leaf(place.rows), this.#alias()];
    const link = fill(random.pick(random.chance(60) ? KEYED : LOOSE), alias, random.pick(place.outer));
    const v = random.chance(15) ? `${alias}.v + ${random.pick(place.outer)}.g` : '';
    return { sql: `(SELECT ${columnsOf(alias, { v })} FROM ${table.sql} AS ${alias} WHERE ${link})`, rows: table.rows };
  }

  /** A subquery's input, which mostly reads the row of `alias`. @param {Place} place @param {string} alias */
  #inner(place, alias) {
    const outer = this.#random.chance(80) ? [...place.outer, alias] : [];
    return this.#input({ rows: place.rows > SOME_ROWS ? 30 : FEW_ROWS, depth: Math.max(place.depth, 2), outer });
  }

  /** Subqueries nest two deep, and those of a large table see only its columns with few values. */
  #withSubquery(
    /** @type {Place} */ place,
    /** @type {string} */ alias,
    /** @type {(inner: { from: string, alias: string }) => string} */ make,
  ) {
    if (place.outer.length > 1) return undefined;
    const sql = make(this.#inner(place, alias));
    return place.rows > SOME_ROWS ? sql.replace(new RegExp(`\\b${alias}\\.(id|v)\\b`, 'g'), `${alias}.k`) : sql;
  }

  /** A number. @param {Place} place @param {string} outer */
  #scalar(place, outer) {
    const random = this.#random;
    const subquery = this.#withSubquery(place, outer, ({ from, alias }) =>
      random.chance(65)
        ? `(SELECT ${aggregateOf(this.#random, alias)} FROM ${from}${random.chance(15) ? ' HAVING count(*) < 3' : ''})`
        : `(SELECT ${alias}.v FROM ${from} ORDER BY ${totalOrder(this.#random, alias)} LIMIT 1${random.pick(['', ' OFFSET 1'])})`,
    );
    return subquery ?? `${outer}.v`;
  }

  /** A condition with a subquery. @param {Place} place @param {string} outer */
  #test(place, outer) {
    const random = this.#random;
    if (random.chance(25))
      return `${outer}.${random.pick('g v')} ${random.pick('= < >=')} ${this.#scalar(place, outer)}`;
    const column = random.pick('k g v s');
    const operator = random.pick(['EXISTS', 'NOT EXISTS', '# IN', '# NOT IN', '# > ANY', '# <= ALL', '# <> ALL']);
    const subquery = this.#withSubquery(place, outer, ({ from, alias }) => `(SELECT ${alias}.${column} FROM ${from})`);
    const test = subquery ? `${fill(operator, `${outer}.${column}`)} ${subquery}` : filterOn(this.#random, outer);
    return random.chance(20) ? `(${test} OR ${filterOn(this.#random, outer)})` : test;
  }

  /** @param {Place} place */
  #filtered(place) {
    const { from, alias, rows } = this.#input(place);
    const tests = this.#random.several(1, 2, () =>
      this.#random.chance(55) ? this.#test(place, alias) : filterOn(this.#random, alias),
    );
    return { sql: `(SELECT ${columnsOf(alias)} FROM ${from} WHERE ${tests.join(' AND ')})`, rows };
  }

  /** @param {Place} place */
  #computed(place) {
    const { from, alias, rows } = this.#input(place);
    const test = () => `CASE ${this.#test(place, alias)} WHEN true THEN 1 WHEN false THEN 0 END`;
    const v = this.#random.pick([() => this.#scalar(place, alias), test, () => `coalesce(${alias}.v, 7)`, () => '3'])();
    return { sql: `(SELECT ${columnsOf(alias, { v })} FROM ${from})`, rows };
  }

  /** The tables of a join, and columns from both. @param {Place} place */
  #join(place) {
    const random = this.#random;
    const [left, right] = [this.#input(place), this.#input(place, Math.min(place.rows, SOME_ROWS))];
    const isLoose = left.rows * right.rows < 4 * Math.max(place.rows, 400) && random.chance(40);
    const conditions = [
      fill(random.pick(isLoose ? LOOSE : KEYED), ...inAnyOrder(this.#random, left.alias, right.alias)),
    ];
    const anySide = () => random.pick([left.alias, right.alias]);
    if (random.chance(25)) conditions.push(filterOn(this.#random, anySide()));
    if (random.chance(10)) conditions.push(this.#test(place, anySide()));
    if (place.outer.length > 0 && random.chance(20))
      conditions.push(fill(random.pick(LOOSE), anySide(), random.pick(place.outer)));
    const [first, second] = inAnyOrder(this.#random, left.from, right.from);
    const where = random.chance(30) ? ` WHERE ${filterOn(this.#random, anySide())}` : '';
    const from = `${first} ${random.pick(JOINS)} ${second} ON ${conditions.join(' AND ')}${where}`;
    const larger = Math.max(left.rows, right.rows);
    const matches = (left.rows * right.rows) / (isLoose ? 3 : Math.min(KEYS, 3 + larger / 2));
    return { from, aliases: [left.alias, right.alias], rows: Math.max(larger, matches) };
  }

  /** @param {Place} place */
  #joined(place) {
    const { from, aliases, rows } = this.#join(place);
    return { sql: `(SELECT ${mixedColumns(this.#random, aliases)} FROM ${from})`, rows };
  }

  /** Three or four tables, mostly in inner joins, whose order the optimizer may choose. @param {Place} place */
  #chain(place) {
    const random = this.#random;
    const inputs = random.several(3, 4, (index) =>
      this.#input({ ...place, depth: 1 }, index ? Math.min(place.rows, SOME_ROWS) : place.rows),
    );
    if (random.chance(30)) inputs.reverse();
    const aliases = inputs.map(({ alias }) => alias);
    const joins = inputs.slice(1).map(({ from, alias, rows }, index) => {
      const link =
        rows > SOME_ROWS ? '#.k = @.id' : random.pick(['#.id = @.k', '#.id = @.k', '#.id = @.id', '#.id = @.g']);
      const kind = random.chance(75) ? 'JOIN' : random.pick(JOINS);
      return `${kind} ${from} ON ${fill(link, alias, aliases[random.below(index + 1)])}`;
    });
    const where = random.chance(50) ? ` WHERE ${filterOn(this.#random, random.pick(aliases))}` : '';
    return {
      from: `${inputs[0].from} ${joins.join(' ')}${where}`,
      aliases,
      rows: Math.max(...inputs.map(({ rows }) => rows)),
    };
  }

  /** @param {Place} place */
  #chained(place) {
    const { from, aliases, rows } = this.#chain(place);
    return { sql: `(SELECT ${mixedColumns(this.#random, aliases)} FROM ${from})`, rows };
  }

  /** @param {Place} place */
  #lateral(place) {
    if (place.outer.length > 1) return this.#filtered(place);
    const left = this.#input(place, FEW_ROWS);
    const right = this.#input({ rows: FEW_ROWS, depth: Math.max(place.depth, 2), outer: [...place.outer, left.alias] });
    const lateral = `LATERAL ${right.sql.startsWith('(') ? right.sql : `(SELECT * FROM ${right.sql})`} AS ${right.alias}`;
    const join = this.#random.pick([`CROSS JOIN ${lateral}`, `LEFT JOIN ${lateral} ON true`]);
    const columns = mixedColumns(this.#random, [left.alias, right.alias]);
    return { sql: `(SELECT ${columns} FROM ${left.from} ${join})`, rows: (left.rows * right.rows) / 4 };
  }

  /** @param {Place} place */
  #grouped(place) {
    const random = this.#random;
    const single = (/** @type {Relation} */ { sql, rows }, alias = this.#alias()) => ({
      from: `${sql} AS ${alias}`,
      aliases: [alias],
      rows,
    });
    const inputs = [
      () => this.#join(place),
      () => this.#chain(place),
      () => single(this.#combined(place)),
      () => single(this.#input(place)),
    ];
    const { from, aliases, rows } = random.pick(inputs)();
    // The first table is mostly the largest. A lone aggregate has rewrites of its own.
    const measured = random.chance(60) ? aliases[0] : random.pick(aliases);
    const lone = random.chance(20) ? `CAST(count(DISTINCT ${measured}.v) AS BIGINT)` : undefined;
    const keys = ['k', 'g', 's'].filter(() => random.chance(40)).map((name) => `${random.pick(aliases)}.${name}`);
    const columns = COLUMNS.map((name) => {
      const aggregate =
        name === 's' ? (lone ? "'all'" : `max(${measured}.s)`) : (lone ?? aggregateOf(random, measured));
      return keys.find((key) => key.endsWith(name)) ?? `${aggregate} AS ${name}`;
    });
    const grouping = random.chance(12) ? `ROLLUP (${keys.join(', ')})` : keys.join(', ');
    const clauses =
      (keys.length > 0 ? ` GROUP BY ${grouping}` : '') + (random.chance(20) ? ' HAVING count(*) > 1' : '');
    return {
      sql: `(SELECT ${columns.join(', ')} FROM ${from}${clauses})`,
      rows: Math.min(rows, keys.length > 0 ? KEYS : 1),
    };
  }

  /** An aggregation of a large table that can go below a join, or into the arms of a union. @param {Place} place */
  #summarized(place) {
    const random = this.#random;
    const [facts, other] = [this.#input(place), this.#input(place, SOME_ROWS)];
    const union = `(SELECT * FROM ${facts.from} UNION ALL SELECT * FROM ${other.from}) AS ${facts.alias}`;
    const link = fill(
      random.pick(['#.k = @.id', '#.k = @.k', '#.g = @.id', '#.k = @.k AND #.g <> @.g']),
      facts.alias,
      other.alias,
    );
    const isJoin = random.chance(60);
    const from = isJoin ? `${inAnyOrder(random, facts.from, other.from).join(' JOIN ')} ON ${link}` : union;
    const keys = [`${random.pick([facts, isJoin ? other : facts]).alias}.g`, `${(isJoin ? other : facts).alias}.s`];
    const [id, k, v] = random.several(3, 3, () => aggregateOf(random, facts.alias));
    return {
      sql: `(SELECT ${id} AS id, ${k} AS k, ${keys[0]}, ${v} AS v, ${keys[1]} FROM ${from} GROUP BY ${keys.join(', ')})`,
      rows: 50,
    };
  }

  /** @param {Place} place */
  #windowed(place) {
    const random = this.#random;
    const { from, alias, rows } = this.#input(place);
    const value = () => (random.chance(40) ? this.#scalar(place, alias) : `${alias}.v`);
    const partition = random.pick(['', `PARTITION BY ${alias}.g `, `PARTITION BY ${alias}.k `]);
    const call = random.pick([
      () => `row_number() OVER (${partition}ORDER BY ${totalOrder(this.#random, alias)})`,
      () => `row_number() OVER (PARTITION BY ${alias}.s ORDER BY ${totalOrder(random, alias)})`,
      () => `rank() OVER (${partition}ORDER BY ${value()} NULLS LAST)`,
      () => `sum(${value()}) OVER (${partition}ORDER BY ${alias}.id NULLS LAST)`,
      () => `count(*) OVER (PARTITION BY ${value()})`,
    ])();
    const v = call.startsWith('sum') ? `CAST(${call} AS BIGINT)` : call;
    const [sql, outer] = [`(SELECT ${columnsOf(alias, { v })} FROM ${from})`, this.#alias()];
    const filter = random.pick([`${outer}.v <= 2`, `${outer}.v = 1`, filterOn(this.#random, outer)]);
    return { sql: random.chance(50) ? sql : `(SELECT * FROM ${sql} AS ${outer} WHERE ${filter})`, rows };
  }

  /** @param {Place} place */
  #limited(place) {
    const { from, alias } = this.#input(place);
    const [rows, offset] = [this.#random.pick([0, 1, 2, 5, 20]), this.#random.pick(['', '', ' OFFSET 2'])];
    return {
      sql: `(SELECT ${columnsOf(alias)} FROM ${from} ORDER BY ${totalOrder(this.#random, alias)} LIMIT ${rows}${offset})`,
      rows,
    };
  }

  /** @param {Place} place */
  #combined(place) {
    const operator = this.#random.pick(['UNION ALL', 'UNION ALL', 'UNION ALL', 'UNION', 'EXCEPT', 'INTERSECT']);
    const arms = this.#random.several(2, 3, (index) =>
      this.#input(place, index ? Math.min(place.rows, SOME_ROWS) : place.rows),
    );
    const sql = arms.map(({ from }) => `SELECT * FROM ${from}`).join(` ${operator} `);
    return { sql: `(${sql})`, rows: arms.reduce((sum, { rows }) => sum + rows, 0) };
  }
}

/**
 * A query, and the queries inside it that can run by themselves, shortest first.
 * @param {import('../../random.js').Random} random
 * @param {import('./tables.js').Table[]} tables
 */
export function makeQuery(random, tables) {
  const generator = new Generator(random, tables);
  const rows = random.chance(15) ? MANY_ROWS : random.pick([FEW_ROWS, FEW_ROWS, SOME_ROWS]);
  const sql = generator.query(rows);
  const parts = generator.parts.filter((part) => part !== sql).sort((a, b) => a.length - b.length);
  return { sql, parts, isLarge: rows === MANY_ROWS };
}
