// What a result's columns seem to be: keys that tell its rows apart, or measures. It only guides a chart's defaults.

import { clauseOf, nameAt, nest, splitAtCommas } from '../../editor/brackets.js';
import { tokensOf } from '../../editor/statements.js';
import type { Column, Rows } from '../rows.js';
import { quantityReader } from './quantities.js';

/** So many rows are looked at, at each end of the result. */
const SAMPLED_ROWS = 1000;
/** Fewer rows than this may be in order by chance. */
const LEAST_ORDERED_ROWS = 6;

/** A longer result is no top list, even if it is sorted. */
export const LONGEST_TOP_LIST = 60;

const AGGREGATE = /\b(count|sum|avg|mean|min|max|median|quantile|uniq|stddev|var|corr)(?!ute)\w*\s*\(/i;
const ADDITIVE = /^(count(If)?|sum(If)?)\s*\((?!\s*DISTINCT\b)/i;
const PART_OF_DATE =
  /(^|_)(year|quarter|month|week|weekday|day|hour)$|^(to(Year|Quarter|Month|Day|Hour)\w*|extract|date_part)\(/i;
const IDENTIFIER = /(^|_)(id|zip|code)$/i;

export const isIdentifier = ({ name }: Column): boolean => IDENTIFIER.test(name);

/** The expression that made a column. */
interface Item {
  text: string;
  isOneCall: boolean;
}

export class Roles {
  /** The numbers that are worth comparing. */
  readonly measures: Column[];
  /** The other columns that a chart can use. */
  readonly dimensions: Column[];
  /** The first few dimensions that tell all rows apart, or none if they do not. */
  readonly keys: Column[];
  readonly hasOrderBy: boolean;
  readonly #sample: number[];
  readonly #items: Item[];

  constructor(
    readonly rows: Rows,
    statement: string,
  ) {
    const length = Math.min(rows.count, 2 * SAMPLED_ROWS);
    this.#sample = Array.from({ length }, (_, index) => (index < SAMPLED_ROWS ? index : rows.count - length + index));

    const query = nest(tokensOf(statement));
    this.hasOrderBy = query.parts.some(({ upper }, at) => upper === 'ORDER' && query.parts[at + 1]?.upper === 'BY');
    const items = splitAtCommas(clauseOf(query, 'SELECT', ['FROM']));
    this.#items = rows.schema.map(({ name }) => {
      const item = items.find((parts) => nameAt(parts.at(-1)) === name);
      if (!item) return { text: name, isOneCall: nest(tokensOf(name)).parts.length === 2 };
      const isOneCall = item.length === (item[2]?.upper === 'AS' ? 4 : 3);
      return { text: statement.slice(item[0].from, item[item.length - 1].to), isOneCall };
    });

    const numbers = rows.schema.filter(({ kind }) => kind === 'number');
    const aggregates = numbers.filter(({ index }) => AGGREGATE.test(this.#items[index].text));
    const amounts = numbers.filter((column) => !PART_OF_DATE.test(column.name) && !isIdentifier(column));
    this.measures = [aggregates, amounts].find(({ length }) => length > 0) ?? numbers.slice(-1);
    this.dimensions = rows.schema.filter((column) => column.kind !== 'compound' && !this.measures.includes(column));
    const prefixes = [1, 2].map((length) => this.dimensions.slice(0, length));
    this.keys = prefixes.find((prefix) => this.distinct(...prefix) === length) ?? [];
  }

  get sampleSize(): number {
    return this.#sample.length;
  }

  /** How many values the sampled rows have. */
  distinct(...columns: Column[]): number {
    const keyOf = (row: number) => JSON.stringify(columns.map(({ index }) => this.rows.text(row, index)));
    return new Set(this.#sample.map(keyOf)).size;
  }

  /** Whether its values only rise, or only fall. */
  isMonotonic(column: Column): boolean {
    const values = this.#sample.map(quantityReader(this.rows, column)).filter(Number.isFinite);
    const directions = new Set(values.slice(1).map((value, before) => Math.sign(value - values[before])));
    return directions.has(1) !== directions.has(-1);
  }

  /** Whether the rows were sorted by this measure. */
  isRankedBy(measure: Column): boolean {
    return (this.hasOrderBy || this.rows.count >= LEAST_ORDERED_ROWS) && this.isMonotonic(measure);
  }

  /** Whether each row is a place in a ranking of pairs, such as the ten busiest routes. */
  isTopListOfPairs(measure: Column): boolean {
    return this.keys.length === 2 && this.rows.count <= LONGEST_TOP_LIST && this.isRankedBy(measure);
  }

  /** Counts and sums add up to something that has a meaning. Averages and most other numbers do not. */
  isAdditive({ index }: Column): boolean {
    const { text, isOneCall } = this.#items[index];
    return isOneCall && ADDITIVE.test(text);
  }
}
