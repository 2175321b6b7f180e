// Arithmetic that fails rather than wraps, and comparisons with the standard's NaN and NULL.

import { childrenOf, parseType, type Type } from '../clickhouse/types.js';
import { asDecimal, converted, fitted, fittedDecimal, nanosecondsOf } from './conversions.js';
import {
  asKey,
  baseOf,
  cast,
  familyOf,
  isNumber,
  isTemporal,
  nullable,
  numberOf,
  refusal,
  ticksOf,
  unitOf,
  type Value,
  widthOf,
} from './values.js';

const SCALES: Record<string, number | undefined> = { Second: 0, Millisecond: 3, Microsecond: 6, Nanosecond: 9 };

const undefinedFor = (sign: string, a: Value, b: Value) =>
  refusal(`${baseOf(a.type).text} ${sign} ${baseOf(b.type).text}`);

function shifted(sign: string, time: Value, by: Value, result: Type): string | undefined {
  const steps = familyOf(by.type) === 'tuple' ? childrenOf(baseOf(by.type)) : [by.type];
  let sql = converted(time, nullable(result), false);
  for (const [at, step] of steps.entries()) {
    const isDays = familyOf(step) === 'integer' && familyOf(result) === 'date';
    const unit = isDays ? 'Day' : unitOf(step);
    if (!unit) return undefined;
    sql = `(${sql} ${sign} toInterval${unit}(${steps[at] === by.type ? by.sql : `(${by.sql}).${at + 1}`}))`;
  }
  return sql;
}

function difference(a: Value, b: Value, result: Type): string | undefined {
  if (familyOf(a.type) === 'date' && familyOf(b.type) === 'date') {
    return familyOf(result) === 'integer' ? `toInt32(${a.sql}) - toInt32(${b.sql})` : undefined;
  }
  const [scale, time] = [SCALES[unitOf(result) ?? ''], familyOf(a.type) === 'time' ? a : b];
  if (scale === undefined) return undefined;
  const type = parseType(`Nullable(DateTime64(${scale}, ${/'.*'/.exec(time.type.text)![0]}))`);
  const [later, earlier] = [a, b].map((value) => ticksOf({ sql: converted(value, type, false), type }));
  return `${later} - ${earlier}`;
}

function arithmeticValue(sign: string, a: Value, b: Value, result: Type): string | undefined {
  const family = familyOf(result);
  if (isTemporal(a.type) && isTemporal(b.type)) return sign === '-' ? difference(a, b, result) : undefined;
  if (isTemporal(a.type)) return shifted(sign, a, b, result);
  if (isTemporal(b.type)) return sign === '+' ? shifted(sign, b, a, result) : undefined;
  const areNumbers = isNumber(a.type) && isNumber(b.type);
  if (family === 'float') return areNumbers ? `toFloat64(${a.sql}) ${sign} toFloat64(${b.sql})` : undefined;
  if (sign === '/' || [a, b].some(({ type }) => familyOf(type) === 'float')) return undefined;
  if (family === 'decimal')
    return areNumbers ? fittedDecimal(`${asDecimal(a)} ${sign} ${asDecimal(b)}`, result) : undefined;
  const isCount = ({ type }: Value) =>
    unitOf(type)
      ? unitOf(type) === unitOf(result)
      : familyOf(type) === 'integer' && (family === 'integer' || sign === '*');
  if (!isCount(a) || !isCount(b) || widthOf(result) > 16) return undefined;
  if (Math.max(widthOf(a.type), widthOf(b.type)) < widthOf(result)) return `${a.sql} ${sign} ${b.sql}`;
  const wide = widthOf(result) > 8 || (sign === '*' && a.type.text.includes('UInt64')) ? 'toInt256' : 'toInt128';
  return fitted(`${wide}(${a.sql}) ${sign} ${wide}(${b.sql})`, result);
}

export function arithmetic(sign: string, [a, b]: Value[], result: Type): string {
  const sql = arithmeticValue(sign, a, b, result);
  if (sql === undefined) throw undefinedFor(sign, a, b);
  return cast(sql, result);
}

function areComparable(a: Type, b: Type): boolean {
  const [own, other] = [familyOf(a), familyOf(b)];
  if (own === 'null' || other === 'null' || (isNumber(a) && isNumber(b)) || (isTemporal(a) && isTemporal(b)))
    return true;
  if (own === 'interval') return unitOf(a) === unitOf(b);
  if (own !== other)
    return [own, other].includes('string') && [own, other].some((it) => it === 'enum' || it === 'uuid');
  const inner = childrenOf(baseOf(b));
  const isOrdered = !['json', 'dynamic', 'clock', 'unknown'].includes(own);
  return isOrdered && childrenOf(baseOf(a)).every((child, at) => inner[at] && areComparable(child, inner[at]));
}

/** Both sides, in forms that a server compares as the engine does. */
export function comparable(a: Value, b: Value): [string, string] {
  if (unitOf(a.type) && unitOf(b.type) && unitOf(a.type) !== unitOf(b.type))
    return [nanosecondsOf(a), nanosecondsOf(b)];
  if (!areComparable(a.type, b.type)) throw undefinedFor('compared with', a, b);
  const like = (own: Value, other: Value) => {
    const pair = `${familyOf(own.type)} ${familyOf(other.type)}`;
    if (pair === 'date time')
      return cast(own.sql, parseType(`Nullable(DateTime64(0, ${/'.*'/.exec(other.type.text)![0]}))`));
    return pair === 'decimal float' ? `toFloat64(${own.sql})` : own.sql;
  };
  return [like(a, b), like(b, a)];
}

const mayBeNan = (value: Value) => familyOf(value.type) === 'float' && numberOf(value) === undefined;

/** NaN equals itself, and is greater than every other number. */
export function comparison(sign: string, [a, b]: Value[]): string {
  if (sign === '>' || sign === '>=') return comparison(sign.replace('>', '<'), [b, a]);
  const [left, right] = comparable(a, b);
  const plain = `(${left} ${sign} ${right})`;
  if (sign === '=' || sign === '!=') {
    const equal = `(${left} = ${right} OR isNaN(${left}) AND isNaN(${right}))`;
    return mayBeNan(a) && mayBeNan(b) ? (sign === '=' ? equal : `(NOT ${equal})`) : plain;
  }
  if (!mayBeNan(b)) return plain;
  if (sign === '<') return `(NOT (${right} <= ${left} OR isNaN(toFloat64(${left})) AND isNotNull(${right})))`;
  return `(${plain} OR isNaN(${right}) AND isNotNull(${left}))`;
}

export function nullSafeEquality([a, b]: Value[]): string {
  return `ifNull(${comparison('=', [a, b])}, isNull(${a.sql}) AND isNull(${b.sql}))`;
}

/** `x IN (…)` with a constant list. The plan has a step of its own for a NULL among them. */
export function membership([value, list]: Value[], literalOf: (member: Value) => string): string {
  const base = baseOf(list.type);
  const isList = Array.isArray(list.constant) && !['tuple', 'array'].includes(familyOf(value.type));
  if (list.constant === undefined || (Array.isArray(list.constant) && !isList)) throw refusal('IN with rows or arrays');
  const typeAt = (at: number) => childrenOf(base)[base.kind === 'array' ? 0 : at];
  const members = Array.isArray(list.constant)
    ? list.constant.map((constant, at) => ({ constant, type: typeAt(at) }))
    : [list];
  const present = members
    .filter(({ constant }) => constant !== null)
    .map((own) => ({ ...own, sql: literalOf({ sql: '', ...own }) }));
  if (present.length === 0) return `if(isNull(${value.sql}), NULL, 0)`;
  // A server turns the members into the value's type, which may cut them.
  const isExact = ({ type }: Value) =>
    familyOf(type) === familyOf(value.type) && /^(integer|string|date)$/.test(familyOf(type));
  if (present.every(isExact)) return `(${value.sql} IN (${present.map(({ sql }) => sql).join(', ')}))`;
  const tests = present.map((member) => {
    const isTimeAsText = isTemporal(value.type) && familyOf(member.type) === 'string';
    return comparison('=', [
      value,
      isTimeAsText ? { sql: converted(member, value.type, true), type: value.type } : member,
    ]);
  });
  return `(${tests.join(' OR ')})`;
}

/** `rows` selects the one column `member`. */
export function membershipInRows(value: Value, member: Value, rows: string): string {
  if (familyOf(value.type) === 'tuple' || familyOf(member.type) === 'tuple') throw refusal('IN with several columns');
  const [left, right] = [value, member].map(asKey);
  const needsCommonType = baseOf(value.type).text !== baseOf(member.type).text && familyOf(value.type) !== 'integer';
  if (needsCommonType || familyOf(value.type) !== familyOf(member.type)) throw undefinedFor('IN', value, member);
  const found = `(${left} IN (SELECT ${right} FROM ${rows}))`;
  if (value.type.kind !== 'nullable' && member.type.kind !== 'nullable') return found;
  const [hasRows, hasNull] = ['count()', `countIf(isNull(${member.sql}))`].map(
    (count) => `(SELECT ${count} FROM ${rows}) > 0`,
  );
  return `multiIf(ifNull(${found}, 0), 1, isNull(${value.sql}) AND ${hasRows} OR ${hasNull}, NULL, 0)`;
}
