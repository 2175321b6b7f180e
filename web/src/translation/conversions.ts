// Casts that round and fail as the standard dialect's do, where a server's would cut, wrap or clamp.

import { quotedString } from '../clickhouse/quoting.js';
import { childrenOf, parseType, type Type } from '../clickhouse/types.js';
import {
  baseOf,
  cast,
  failingIf,
  familyOf,
  isNull,
  nameOf,
  nullable,
  refusal,
  scaleOf,
  ticksOf,
  timeOfTicks,
  unitOf,
  type Value,
  widthOf,
} from './values.js';

const NANOSECONDS: Record<string, bigint | undefined> = {
  Nanosecond: 1n,
  Microsecond: 10n ** 3n,
  Millisecond: 10n ** 6n,
  Second: 10n ** 9n,
  Minute: 60n * 10n ** 9n,
  Hour: 3600n * 10n ** 9n,
  Day: 86_400n * 10n ** 9n,
  Week: 604_800n * 10n ** 9n,
};

export function nanosecondsOf({ sql, type }: Value): string {
  const length = NANOSECONDS[unitOf(type)!];
  if (!length) throw refusal(`Comparing ${baseOf(type).text} with another unit`);
  return `(toInt128(${sql}) * ${length})`;
}

/** An integer that must fit. */
export const fitted = (sql: string, to: Type) => `accurateCast(${sql}, ${quotedString(nameOf(nullable(to)))})`;

/** From a decimal of any scale. A server checks only the width in bytes, and cuts digits off. */
export function fittedDecimal(sql: string, to: Type): string {
  const { precision, scale } = baseOf(to) as Type & { kind: 'decimal' };
  const rounded = `round(${sql}, ${scale})`;
  const limit = `toDecimal256('1${'0'.repeat(precision - scale)}', 0)`;
  if (precision === 76) return rounded;
  return failingIf(`abs(${rounded}) >= ${limit}`, `A value does not fit ${baseOf(to).text}`, rounded);
}

export const asDecimal = ({ sql, type }: Value) => `toDecimal256(${sql}, ${scaleOf(type)})`;

/** A server rounds a float's half to the even side. */
export const roundedAway = (sql: string) =>
  `if(abs(${sql} - trunc(${sql})) = 0.5, trunc(${sql}) + sign(${sql}), round(${sql}))`;

/** A server takes the 30th of February for a day of March. */
const parsedTime = (sql: string, to: Type) =>
  failingIf(`NOT startsWith(toString(${cast(sql, nullable(to))}), ${sql})`, `A text is not a ${baseOf(to).text}`, sql);

const hasSameValues = (a: Type, b: Type): boolean => {
  const [own, other] = [childrenOf(baseOf(a)), childrenOf(baseOf(b))];
  if (own.length === 0) return isNull(a) || baseOf(a).text === baseOf(b).text;
  return familyOf(a) === familyOf(b) && own.every((child, at) => other[at] && hasSameValues(child, other[at]));
};

/** `rounds` is for CAST as users write it. The engine's own casts, and `toInt32` and its kin, cut. */
function convertedValue(value: Value, to: Type, rounds: boolean): string | undefined {
  const { sql, type: from } = value;
  if (hasSameValues(from, to)) return sql;
  if (baseOf(to).kind === 'bool') return familyOf(from) === 'integer' ? `(${sql} != 0)` : undefined;
  switch (`${familyOf(from)} ${familyOf(to)}`) {
    case 'integer integer':
    case 'integer interval':
    case 'interval integer':
      return fitted(sql, to);
    case 'date integer':
      return fitted(`toInt32(${sql})`, to);
    case 'uuid integer':
      return `toUInt128(${sql})`;
    case 'float integer':
      return fitted(rounds ? `round(${sql})` : `trunc(${sql})`, to);
    case 'decimal integer':
      return fitted(`toInt256(${rounds ? `round(${asDecimal(value)})` : sql})`, to);
    case 'string integer':
      return fitted(
        `toInt256(${failingIf(`NOT match(${sql}, '^ *[-+]?[0-9]{1,70} *$')`, 'A text is not an integer', `trimBoth(${sql})`)})`,
        to,
      );
    case 'integer float':
    case 'float float':
    case 'decimal float':
    case 'string float':
    case 'date time':
    case 'integer string':
    case 'date string':
    case 'enum string':
    case 'uuid string':
    case 'string uuid':
      return sql;
    case 'integer decimal':
      return fittedDecimal(asDecimal(value), to);
    case 'decimal decimal':
      return fittedDecimal(rounds ? asDecimal(value) : `trunc(${asDecimal(value)}, ${scaleOf(to)})`, to);
    case 'float decimal':
    case 'string decimal':
      return rounds ? fittedDecimal(`toDecimal256(toString(${sql}), ${scaleOf(to) + 1})`, to) : undefined;
    case 'decimal string':
      return rounds ? `toDecimalString(${sql}, ${scaleOf(from)})` : sql;
    case 'time string':
      return rounds && scaleOf(from) > 0 ? `replaceRegexpOne(toString(${sql}), '[.]?0*$', '')` : sql;
    case 'date date':
    case 'time date':
      return widthOf(to) === 4 ? sql : undefined;
    case 'time time':
      return widthOf(to) === 8 && scaleOf(to) >= scaleOf(from) ? sql : undefined;
    case 'string date':
    case 'string time':
      return parsedTime(sql, to);
    case 'interval interval': {
      const [own, other] = [from, to].map((type) => NANOSECONDS[unitOf(type)!]);
      return own && other && own > other ? fitted(`toInt128(${sql}) * ${own / other}`, to) : undefined;
    }
    case 'array array': {
      const [own, other] = [from, to].map((type) => childrenOf(type)[0]);
      return `arrayMap(element -> ${converted({ sql: 'element', type: own }, other, rounds)}, ${sql})`;
    }
  }
}

export function converted(value: Value, to: Type, rounds: boolean): string {
  const sql = convertedValue(value, to, rounds);
  if (sql === undefined) throw refusal(`A conversion from ${baseOf(value.type).text} to ${baseOf(to).text}`);
  return value.type.text === to.text ? sql : cast(sql, to);
}

/** The same bytes under another type. */
export function retyped(value: Value, to: Type): string {
  const { sql, type: from } = value;
  if (from.text === to.text) return sql;
  const isCount = (type: Type) => ['integer', 'interval'].includes(familyOf(type));
  const isAlike = familyOf(from) === familyOf(to) && ['decimal', 'time'].includes(familyOf(to));
  if (hasSameValues(from, to) || (isCount(from) && isCount(to)) || (isAlike && scaleOf(from) === scaleOf(to))) {
    return cast(sql, to);
  }
  if (familyOf(from) === 'date' && isCount(to)) return cast(`toInt32(${sql})`, to);
  if (familyOf(from) === 'time' && isCount(to)) return cast(ticksOf(value), to);
  if (isCount(from) && familyOf(to) === 'time') return timeOfTicks(sql, to);
  if (familyOf(from) === 'time' && familyOf(to) === 'decimal' && scaleOf(from) === scaleOf(to)) {
    return cast(cast(sql, nullable(parseType(`Decimal(38, ${scaleOf(to)})`))), to);
  }
  throw refusal(`Taking ${baseOf(from).text} for ${baseOf(to).text}`);
}
