// Fills in the templates.

import { COLUMNS, TABLES } from './tables.js';
import { AGGREGATES, FOLDS, GENERIC, QUERIES, SCALARS, SUBQUERIES, WINDOWS } from './templates.js';

/** @typedef {import('../../random.js').Random} Random */
/** @typedef {{ sql: string, template: string }} Query */

const TYPES = Object.keys(SCALARS);
/** @type {Record<string, string>} */
const LITERAL_PREFIXES = { d: 'DATE ', t: 'TIMESTAMP ' };

class Generator {
  #random;
  /** The aliases of the tables that expressions may read. */
  #aliases = '';
  /** @type {Query[]} */
  parts = [];

  /** @param {Random} random */
  constructor(random) {
    this.#random = random;
  }

  /**
   * @param {string} template
   * @param {number} depth How many more levels of calls there may be.
   * @param {string} type What `$_` stands for.
   * @returns {string}
   */
  fill(template, depth, type = this.#random.pick(TYPES)) {
    const innermostChoice = /\{([^{}]*)\}/;
    let chosen = template;
    while (innermostChoice.test(chosen)) {
      chosen = chosen.replace(innermostChoice, (_, choices) => this.#random.pick(choices.split(';')));
    }
    return chosen.replace(/\$[a-z_]|@[a-z]|#|\[[xyz]*\](?=SELECT|WITH)/g, (mark) => {
      if (mark === '#') return String(this.#random.below(4));
      if (mark[0] === '@') return this.#leaf(mark[1], 100);
      if (mark[0] === '$') return this.#placeholder(mark[1] === '_' ? type : mark[1], depth);
      this.#aliases = mark.slice(1, -1);
      return '';
    });
  }

  /**
   * @param {string} letter
   * @param {number} depth
   */
  #placeholder(letter, depth) {
    const random = this.#random;
    if (letter === 'a') return this.fill(random.pick(FOLDS), depth - 1);
    if (letter === 'g') return this.#part(random.pick(AGGREGATES), depth - 1);
    if (letter === 'w') return this.#part(random.pick(WINDOWS), depth - 1);
    if (letter === 'q') {
      const template = random.pick(SUBQUERIES);
      // Only a condition inside the subquery may read its table.
      const inside = template.replaceAll('$b', () => this.#reading('xz', () => this.#expression('b', 1)));
      return this.#part(inside, 0, undefined, template);
    }
    return this.#expression(letter === 'e' ? random.pick(TYPES) : letter, depth);
  }

  /**
   * @param {string} aliases
   * @param {() => string} make
   */
  #reading(aliases, make) {
    const outer = this.#aliases;
    this.#aliases = aliases;
    const sql = make();
    this.#aliases = outer;
    return sql;
  }

  /**
   * @param {string} type
   * @param {number} depth
   */
  #expression(type, depth) {
    const random = this.#random;
    if (depth <= 0 || random.chance(15)) return this.#leaf(type === 'i' ? random.pick('i i k g') : type, 75);
    if (random.chance(15)) return this.#part(random.pick(GENERIC), depth - 1, type);
    return this.#part(random.pick(SCALARS[type]), depth - 1);
  }

  /**
   * @param {string} column
   * @param {number} percent How often it is the column, rather than a constant of its type.
   */
  #leaf(column, percent) {
    const [random, { type, usual }] = [this.#random, COLUMNS[column]];
    if (this.#aliases && random.chance(percent)) return `${random.pick([...this.#aliases])}.${column}`;
    if (random.chance(8)) return `CAST(NULL AS ${type})`;
    const literal = random.pick(usual);
    if (column === 'f') return `CAST(${literal} AS ${type})`;
    return literal.startsWith('-') ? `(${literal})` : (LITERAL_PREFIXES[column] ?? '') + literal;
  }

  /**
   * Also keeps a query of the expression alone.
   * @param {string} text
   * @param {number} depth
   * @param {string} [type]
   * @param {string} [template]
   */
  #part(text, depth, type, template = text) {
    const sql = this.fill(text, depth, type);
    const isFree = (/** @type {string} */ alias) => sql.includes(`${alias}.`) && !sql.includes(` AS ${alias}`);
    const tables = Object.entries(TABLES).filter(([alias]) => isFree(alias));
    const from = tables.map(([alias, table]) => `${table} AS ${alias}`).join(', ');
    this.parts.push({ sql: `SELECT ${sql}${from && ` FROM ${from}`}`, template });
    return sql;
  }
}

/**
 * A query, and queries of its expressions alone, shortest first.
 * @param {Random} random
 * @returns {Query & { parts: Query[] }}
 */
export function makeQuery(random) {
  const [generator, template] = [new Generator(random), random.pick(QUERIES)];
  const sql = generator.fill(template, 1 + random.below(3));
  return { sql, template, parts: generator.parts.sort((a, b) => a.sql.length - b.sql.length) };
}
