// The functions that a server can compute as the standard dialect does. Any other is refused by its name.

import { type Type } from '../clickhouse/types.js';
import { asDecimal, converted, fitted, fittedDecimal, roundedAway } from './conversions.js';
import { arithmetic, comparison, nullSafeEquality } from './operators.js';
import {
  baseOf,
  cast,
  failingIf,
  familyOf,
  isTemporal,
  nullable,
  numberOf,
  refusal,
  type Value,
  widthOf,
} from './values.js';

/** `undefined` refuses these arguments. */
type Writer = (args: Value[], result: Type) => string | undefined;

const list = (args: Value[]) => args.map(({ sql }) => sql).join(', ');
const words = (text: string) => text.trim().split(/\s+/);

/** The server's function, which gives the same for all arguments that pass the test. */
const named =
  (name: string, takes: (arg: Value) => boolean = () => true): Writer =>
  (args, result) =>
    args.every(takes) ? cast(`${name}(${list(args)})`, result) : undefined;

const hasNoDate = ({ type }: Value) => !isTemporal(type);
const isTextOrInteger = ({ type }: Value) => ['string', 'integer', 'date', 'null'].includes(familyOf(type));
const isPlainNumber = ({ type }: Value) => ['integer', 'float'].includes(familyOf(type));

/** Their results need no cast, which would hide them from the server's indexes. */
const PREDICATES: Record<string, Writer> = {
  equals: (args) => comparison('=', args),
  notEquals: (args) => comparison('!=', args),
  less: (args) => comparison('<', args),
  greater: (args) => comparison('>', args),
  lessOrEquals: (args) => comparison('<=', args),
  greaterOrEquals: (args) => comparison('>=', args),
  isNotDistinctFrom: nullSafeEquality,
  isDistinctFrom: (args) => `not(${nullSafeEquality(args)})`,
};
for (const name of words(
  'and or not isNull isNotNull isNaN isFinite isInfinite startsWith endsWith match empty notEmpty',
)) {
  PREDICATES[name] = (args) => `${name}(${list(args)})`;
}
for (const name of words('like notLike ilike notILike')) {
  // After a backslash a server takes only `%`, `_` and another backslash.
  const isPlain = ({ constant }: Value) =>
    typeof constant === 'string' && !constant.replace(/\\\\[%_]/g, '').includes('\\\\');
  PREDICATES[name] = (args) => (args.length === 2 && isPlain(args[1]) ? `${name}(${list(args)})` : undefined);
}

const choosing =
  (name: string): Writer =>
  (args, result) => {
    const isCondition = (at: number) => at % 2 === 0 && at + 1 < args.length;
    const texts = args.map((arg, at) => (isCondition(at) ? arg.sql : converted(arg, result, false)));
    return `${name}(${texts.join(', ')})`;
  };

/** Older servers give NULL if any argument is. */
const extreme =
  (name: string): Writer =>
  (args, result) => {
    const values = args.map((arg) => converted(arg, nullable(result), false)).join(', ');
    const found = `arrayReduce('${name}', [${values}])`;
    const takesNan = name === 'max' && familyOf(result) === 'float';
    return cast(
      takesNan ? `if(arrayExists(item -> ifNull(isNaN(item), 0), [${values}]), nan, ${found})` : found,
      result,
    );
  };

const rounding =
  (name: string): Writer =>
  ([value, places], result) => {
    const digits = places ? numberOf(places) : 0;
    if (digits === undefined) return undefined;
    if (familyOf(value.type) === 'decimal' && familyOf(result) === 'decimal') {
      return cast(fittedDecimal(`${name}(${asDecimal(value)}, ${digits})`, result), result);
    }
    if (familyOf(value.type) === 'integer')
      return cast(fitted(`${name}(toInt128(${value.sql}), ${digits})`, result), result);
    if (familyOf(value.type) !== 'float') return undefined;
    if (name !== 'round') return cast(`${name}(${value.sql}, ${digits})`, result);
    const [there, back, factor] = [digits < 0 ? '/' : '*', digits < 0 ? '*' : '/', `1e${Math.abs(digits)}`];
    const scaled = `(${value.sql} ${there} ${factor})`;
    return cast(`if(isFinite(${scaled}), ${roundedAway(scaled)} ${back} ${factor}, ${value.sql})`, result);
  };

/** Position 0 lies before the first character. */
const substring: Writer = ([text, start, length], result) => {
  const isPlain = numberOf(start)! > 0 && (!length || numberOf(length)! >= 0);
  if (isPlain) return named('substringUTF8')([text, start, length].filter(Boolean), result);
  const count = length ? `, greatest(toInt64(${length.sql}) - (${start.sql} = 0), 0)` : '';
  const isNegative = `${start.sql} < 0${length ? ` OR ${length.sql} < 0` : ''}`;
  const piece = `substringUTF8(${text.sql}, if(${start.sql} = 0, 1, toInt64(${start.sql}))${count})`;
  const known = length ? `if(isNull(${length.sql}), NULL, ${piece})` : piece;
  return cast(
    failingIf(isNegative, 'A negative position or length in substring is not implemented against a server', known),
    result,
  );
};

const truncated: Writer = ([unit, time, ...rest], result) => {
  const name = /^'(year|quarter|month|week|day|hour|minute|second)'$/i.exec(String(unit.constant))?.[1].toLowerCase();
  if (!name || rest.length > 0 || !isTemporal(time.type)) return undefined;
  const day = `toDate32(${time.sql})`;
  const within = { hour: 'toMinute(t) * 60 + toSecond(t)', minute: 'toSecond(t)', second: '0' }[name];
  if (within) {
    if (familyOf(time.type) !== 'time') return undefined;
    const whole = widthOf(time.type) === 8 ? `toStartOfSecond(${time.sql})` : time.sql;
    return cast(`subtractSeconds(${whole}, ${within.replaceAll('(t)', () => `(${time.sql})`)})`, result);
  }
  // A server's own functions for this reach only from 1970, unless a setting says otherwise.
  const month = `subtractDays(${day}, toDayOfMonth(${day}) - 1)`;
  const start = {
    day,
    week: `subtractDays(${day}, toDayOfWeek(${day}) - 1)`,
    month,
    quarter: `subtractMonths(${month}, (toMonth(${day}) - 1) % 3)`,
    year: `subtractDays(${day}, toDayOfYear(${day}) - 1)`,
  }[name];
  return cast(start!, result);
};

const CALLS: Record<string, Writer | undefined> = {
  ...PREDICATES,
  CAST: ([value, ...rest], result) => (rest.length === 0 ? converted(value, result, false) : undefined),
  boundedCast: ([value], result) => converted(value, result, false),
  roundedCast: ([value], result) => converted(value, result, true),
  divide: (args, result) => arithmetic('/', args, result),
  if: choosing('if'),
  multiIf: choosing('multiIf'),
  withoutNulls: named('assumeNotNull'),
  emptyIsNull: ([array]) => array.sql,
  least: extreme('min'),
  greatest: extreme('max'),
  round: rounding('round'),
  roundAway: rounding('round'),
  floor: rounding('floor'),
  ceil: rounding('ceil'),
  trunc: rounding('trunc'),
  modulo: named('modulo', isPlainNumber),
  intDiv: named('intDiv', isPlainNumber),
  textLower: named('lowerUTF8'),
  textUpper: named('upperUTF8'),
  textLength: named('lengthUTF8', ({ type }) => familyOf(type) === 'string'),
  bit_length: ([text], result) => cast(`8 * length(${text.sql})`, result),
  textSubstring: substring,
  concat: named('concat', isTextOrInteger),
  dateTrunc: truncated,
  make_date: (args, result) => {
    const date = `makeDate32(${list(args)})`;
    const differs = `toYear(${date}) != ${args[0].sql} OR toMonth(${date}) != ${args[1].sql} OR toDayOfMonth(${date}) != ${args[2].sql}`;
    return cast(failingIf(differs, 'There is no such date', date), result);
  },
  string_to_array: ([text, separator, ...rest], result) =>
    rest.length === 0 && typeof separator.constant === 'string' && separator.constant !== "''"
      ? cast(`if(empty(ifNull(${text.sql}, '')), [], splitByString(${separator.sql}, ifNull(${text.sql}, '')))`, result)
      : undefined,
};
for (const [name, sign] of Object.entries({ Plus: '+', Minus: '-', Multiply: '*' })) {
  CALLS[name.toLowerCase()] = CALLS[`checked${name}`] = (args, result) => arithmetic(sign, args, result);
}
for (const name of ['negate', 'abs']) {
  CALLS[name] = CALLS[`checked${name[0].toUpperCase()}${name.slice(1)}`] = ([value], result) => {
    if (familyOf(result) === 'integer' && widthOf(result) < 32)
      return cast(fitted(`${name}(toInt256(${value.sql}))`, result), result);
    return ['float', 'decimal', 'interval'].includes(familyOf(result))
      ? cast(`${name}(${value.sql})`, result)
      : undefined;
  };
}
for (const name of words(
  'exp exp2 exp10 log log2 log10 sqrt cbrt pow sin cos tan asin acos atan atan2 sign degrees radians',
)) {
  CALLS[name] = (args, result) => cast(`${name}(${args.map(({ sql }) => `toFloat64(${sql})`).join(', ')})`, result);
}
for (const name of words(`
  toYear toQuarter toMonth toDayOfMonth toDayOfWeek toDayOfYear toHour toMinute toSecond toISOWeek toISOYear toYYYYMM
  toYYYYMMDD`)) {
  CALLS[name] = ([time, ...modes], result) => {
    const args = [time, ...modes.map((mode) => ({ ...mode, sql: String(numberOf(mode) ?? mode.sql) }))];
    return isTemporal(time.type) ? named(name)(args, result) : undefined;
  };
}
for (const name of words(`
  length lengthUTF8 lower upper lowerUTF8 upperUTF8 leftUTF8 rightUTF8 positionUTF8 reverseUTF8 trimBoth trimLeft
  trimRight replaceAll replaceOne replaceRegexpAll replaceRegexpOne splitByChar splitByString arrayStringConcat hex
  domain path bitAnd bitOr bitXor indexOf has hasAll hasAny reinterpretAsInt64`)) {
  CALLS[name] = named(name, hasNoDate);
}
for (const name of words(
  'array tuple tupleElement arrayElement arrayMap arrayFilter assumeNotNull toNullable materialize',
)) {
  CALLS[name] = named(name);
}

export function call(name: string, args: Value[], result: Type): string {
  const sql = Object.hasOwn(CALLS, name) ? CALLS[name]?.(args, result) : undefined;
  if (sql === undefined) throw refusal(`The function ${name}(${args.map(({ type }) => baseOf(type).text).join(', ')})`);
  return sql;
}

export const isPredicate = (name: string) => Object.hasOwn(PREDICATES, name);
