// Aggregates and window functions. Each argument is made nullable, so that a server gives NULL for no rows.

import type { Type } from '../clickhouse/types.js';
import { fitted, fittedDecimal } from './conversions.js';
import type { Order, WindowCall } from './plan.js';
import { asKey, baseOf, cast, familyOf, isNumber, numberOf, refusal, scaleOf, type Value, widthOf } from './values.js';

export interface Aggregate {
  /** With its suffixes, as in `sumDistinctIfOrNull`. */
  name: string;
  /** The condition of `If` is the last. */
  args: Value[];
  parameters: Value[];
  order: (Order & { sql: string })[];
  result: Type;
  /** The clause OVER, if it is a window's. */
  over?: string;
}

/** The server's function, and the fewest rows that it needs. */
const STATISTICS: Record<string, [string, number] | undefined> = {
  stddev: ['stddevSampStable', 2],
  stddev_samp: ['stddevSampStable', 2],
  stddev_pop: ['stddevPopStable', 1],
  variance: ['varSampStable', 2],
  var_samp: ['varSampStable', 2],
  var_pop: ['varPopStable', 1],
  covar_samp: ['covarSampStable', 2],
  covar_pop: ['covarPopStable', 1],
  corr: ['corrStable', 2],
};

/** What is written in the place of one aggregate, from those that a server has. */
class Aggregation {
  readonly values: string[];

  constructor(
    private readonly call: Aggregate,
    readonly args: Value[],
    private readonly condition: string | undefined,
    private readonly isDistinct: boolean,
  ) {
    this.values = args.map(({ sql }) => (condition ? `if(${condition}, ${sql}, NULL)` : `toNullable(${sql})`));
  }

  of(name: string, ...args: string[]): string {
    return `${name.replace(/^\w+/, this.isDistinct ? '$&Distinct' : '$&')}(${args.join(', ')})${this.call.over ?? ''}`;
  }

  /** The values of the first argument in the call's order, NULLs too. */
  ordered(): string {
    const { order, over = '' } = this.call;
    if (order.some(({ descending }) => descending !== order[0].descending))
      throw refusal('An aggregate that is ordered both ways');
    const keys = order.flatMap(({ sql, descending, nullsFirst }) => [
      `${descending === nullsFirst ? 'isNull' : 'isNotNull'}(${sql})`,
      sql,
    ]);
    const row = `tuple(${[...keys, this.args[0].sql].join(', ')})`;
    const all = this.condition
      ? `groupArrayIf(${row}, ifNull(${this.condition}, 0))${over}`
      : `groupArray(${row})${over}`;
    const rows = this.isDistinct ? `arrayDistinct(${all})` : all;
    const sorted = order.length === 0 ? rows : `${order[0].descending ? 'arrayReverseSort' : 'arraySort'}(${rows})`;
    return `arrayMap(row -> row.${keys.length + 1}, ${sorted})`;
  }

  present(): string {
    return `arrayFilter(item -> isNotNull(item), ${this.ordered()})`;
  }

  /** Wide enough for any number of rows. */
  exactSum(): string {
    const [{ type }] = this.args;
    const wide = widthOf(type) > 8 ? 256 : 128;
    const [value] = this.values;
    return this.of(
      'sum',
      familyOf(type) === 'decimal' ? `toDecimal256(${value}, ${scaleOf(type)})` : `toInt${wide}(${value})`,
    );
  }
}

function percentile(name: string, own: Aggregation, [level, descending]: Value[]): string | undefined {
  const given = level ? numberOf(level) : 0.5;
  const isDescending = descending && numberOf(descending) === 1;
  if (given === undefined) return undefined;
  if (name === 'percentile_disc') {
    const values = `${isDescending ? 'arrayReverseSort' : 'arraySort'}(${own.of('groupArray', own.values[0])})`;
    return `if(empty(${values}), NULL, ${values}[greatest(1, toInt64(ceil(${given} * length(${values}))))])`;
  }
  if (!isNumber(own.args[0].type)) return undefined;
  return own.of(`quantileExactInclusive(${isDescending ? 1 - given : given})`, `toFloat64(${own.values[0]})`);
}

function aggregateValue(name: string, own: Aggregation, { parameters, order, result }: Aggregate): string | undefined {
  const { values, args } = own;
  const family = args[0] && familyOf(args[0].type);
  const statistic = STATISTICS[name];
  if (statistic) {
    const value = own.of(statistic[0], ...values);
    return `if(${own.of('count', values.join(' + '))} < ${statistic[1]} OR isNaN(${value}), NULL, ${value})`;
  }
  switch (name) {
    case 'count':
      return values.length > 1 ? undefined : own.of('count', ...values);
    case 'uniq':
    case 'uniqExact':
      return `ifNull(${own.of('uniqExact', ...values)}, 0)`;
    case 'sum':
      if (family === 'float') return own.of('sum', ...values);
      if (family === 'decimal') return fittedDecimal(own.exactSum(), result);
      return (family === 'integer' || family === 'interval') && widthOf(result) < 32
        ? fitted(own.exactSum(), result)
        : undefined;
    case 'avg':
      if (familyOf(result) !== 'float') return undefined;
      return family === 'float'
        ? own.of('avg', ...values)
        : `toFloat64(${own.exactSum()}) / ${own.of('count', ...values)}`;
    case 'min':
    case 'argMin':
      return own.of(name, ...values);
    // A server's pass NaN over.
    case 'max':
      return family === 'float'
        ? `if(ifNull(${own.of('max', `isNaN(${values[0]})`)}, 0), nan, ${own.of(name, ...values)})`
        : own.of(name, ...values);
    case 'argMax': {
      const key = familyOf(args[1].type) === 'float' ? `if(isNaN(${values[1]}), inf, ${values[1]})` : values[1];
      return own.of(name, values[0], key);
    }
    case 'bool_and':
    case 'bool_or':
      return own.of(name === 'bool_and' ? 'min' : 'max', `${values[0]} != 0`);
    case 'any':
    case 'anyLast':
      if (order.length === 0) return own.of(name, ...values);
      return `if(empty(${own.present()}), NULL, ${own.present()}[${name === 'any' ? 1 : -1}])`;
    case 'groupArray':
      return parameters.length === 0 ? own.present() : undefined;
    case 'groupArray_respect_nulls':
      return parameters.length === 0 ? own.ordered() : undefined;
    case 'groupConcat':
      if (parameters.length !== 1 || family !== 'string') return undefined;
      return `if(empty(${own.present()}), NULL, arrayStringConcat(${own.present()}, ${parameters[0].sql}))`;
    case 'percentile_cont':
    case 'percentile_disc':
    case 'quantile':
      return percentile(name, own, parameters);
    case 'mode': {
      if (parameters[0] && numberOf(parameters[0]) === 1) return undefined;
      const counts = own.of('sumMapIf', `[assumeNotNull(${values[0]})]`, '[toUInt64(1)]', `isNotNull(${values[0]})`);
      return `if(empty((${counts}).1), NULL, (${counts}).1[indexOf((${counts}).2, arrayMax((${counts}).2))])`;
    }
  }
}

const NAME_AND_SUFFIXES = /^(.+?)(Distinct)?(If)?(?:OrNull)?$/;

export function aggregate(call: Aggregate): string {
  const [, name, distinct, filtered] = NAME_AND_SUFFIXES.exec(call.name)!;
  const condition = filtered && call.args.at(-1)?.sql;
  const areKeys = distinct || /^(uniq|mode)/.test(name);
  const args = (filtered ? call.args.slice(0, -1) : call.args).map((arg) =>
    areKeys ? { ...arg, sql: asKey(arg) } : arg,
  );
  const countsRows = name === 'count' && args.length === 0 && condition;
  const own = new Aggregation(call, countsRows ? [{ sql: '1', type: call.result }] : args, condition, !!distinct);
  const isDistinctCount = name === 'count' && distinct;
  const sql = isDistinctCount
    ? aggregateValue('uniqExact', new Aggregation(call, args, condition, false), call)
    : aggregateValue(name, own, call);
  if (sql === undefined)
    throw refusal(`The aggregate ${name}(${args.map(({ type }) => baseOf(type).text).join(', ')})`);
  return cast(sql, call.result);
}

export function frameOf({ units, bounds, hasExclusion }: WindowCall): string {
  if (hasExclusion) throw refusal('EXCLUDE in a frame');
  const [start, end] = bounds.map((bound, at) => {
    if (bound === 'computed') throw refusal('A RANGE frame of intervals or decimals');
    if (bound === 'unbounded') return `UNBOUNDED ${at === 0 ? 'PRECEDING' : 'FOLLOWING'}`;
    return bound === 0 ? 'CURRENT ROW' : `${Math.abs(bound)} ${bound < 0 ? 'PRECEDING' : 'FOLLOWING'}`;
  });
  return `${units.toUpperCase()} BETWEEN ${start} AND ${end}`;
}

/** A function that exists only over windows. `keys` is the window's clauses before its frame. */
export function positional(call: WindowCall, args: Value[], keys: string): string {
  const { name } = call;
  if (['row_number', 'rank', 'dense_rank', 'percent_rank'].includes(name)) return `${name}() OVER (${keys})`;
  if (name === 'cume_dist') {
    return `count() OVER (${keys}) / count() OVER (${keys} ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)`;
  }
  if (name.startsWith('ntile')) {
    return `ntile(${name.split(' ')[1]}) OVER (${keys} ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)`;
  }
  const over = `OVER (${keys} ${frameOf(call)})`;
  // Inside a tuple a NULL is not skipped.
  if (name === 'last_value') return `(anyLast(tuple(${args[0].sql})) ${over}).1`;
  if (name === 'IGNORE NULLS') throw refusal(name);
  return `${name}(${args.map(({ sql }) => sql).join(', ')}) ${over}`;
}
