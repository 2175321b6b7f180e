// A value as ClickHouse's SQL, with the type that it has in the plan.

import { fault, type Fault } from '../clickhouse/exceptions.js';
import { quotedName, quotedString } from '../clickhouse/quoting.js';
import { childrenOf, parseType, type Type } from '../clickhouse/types.js';
import type { Constant } from './plan.js';

export interface Value {
  sql: string;
  type: Type;
  /** Only a constant has this member. */
  constant?: Constant;
}

export const refusal = (what: string): Fault =>
  fault('NOT_IMPLEMENTED', `${what} is not implemented against a server in the standard dialect`);

/** The type as it is written on the server: without LowCardinality, and with the zone of each time spelled out. */
function spelled(type: Type, zone: string): string {
  const inner = childrenOf(type).map((child) => spelled(child, zone));
  switch (type.kind) {
    case 'dictionary':
      return inner[0];
    case 'nullable':
      return `Nullable(${inner[0]})`;
    case 'array':
      return `Array(${inner[0]})`;
    case 'map':
      return `Map(${inner.join(', ')})`;
    case 'tuple':
      return `Tuple(${inner.map((own, at) => (type.names ? `${quotedName(type.names[at])} ${own}` : own)).join(', ')})`;
    case 'time':
      if (type.text.includes("'")) return type.text;
      return type.width === 4 ? `DateTime(${quotedString(zone)})` : `DateTime64(${type.scale}, ${quotedString(zone)})`;
    default:
      return type.text;
  }
}

/** A server's own zone then decides nothing. */
export const typeIn = (zone: string, text: string): Type => parseType(spelled(parseType(text), zone));

export const baseOf = (type: Type): Type => (type.kind === 'nullable' ? type.inner : type);
export const isNull = (type: Type) => baseOf(type).text === 'Nothing';
export const nullable = (type: Type): Type => parseType(`Nullable(${baseOf(type).text})`);

/** An interval is its count here, and this is its unit. */
export const unitOf = (type: Type): string | undefined => /^Interval(\w+)$/.exec(baseOf(type).text)?.[1];

export type Family = Type['kind'] | 'interval' | 'null';

export function familyOf(type: Type): Family {
  const { kind } = baseOf(type);
  return isNull(type) ? 'null' : unitOf(type) ? 'interval' : kind === 'bool' ? 'integer' : kind;
}

export const isNumber = (type: Type) => ['integer', 'float', 'decimal'].includes(familyOf(type));
export const isTemporal = (type: Type) => ['date', 'time'].includes(familyOf(type));
export const widthOf = (type: Type): number => (baseOf(type) as { width?: number }).width ?? 1;
export const scaleOf = (type: Type): number => (baseOf(type) as { scale?: number }).scale ?? 0;

/** The name under which a server is asked for the type. */
export function nameOf(type: Type): string {
  if (/\b(Time|Time64|JSON|Dynamic|Variant)\b/.test(type.text.replace(/'[^']*'|`[^`]*`/g, ''))) {
    throw refusal(`Computing a value of the type ${type.text}`);
  }
  return type.text.replace(/'[^']*'|`[^`]*`|\bInterval\w+/g, (word) => (word[0] === 'I' ? 'Int64' : word));
}

export const cast = (sql: string, type: Type) => (isNull(type) ? 'NULL' : `CAST(${sql} AS ${nameOf(type)})`);

export const defaultOf = (type: Type) => `defaultValueOfTypeName(${quotedString(nameOf(type))})`;

/** The value, or an error in the rows where the condition holds. */
export const failingIf = (condition: string, message: string, sql: string) =>
  `(${sql}, throwIf(ifNull(${condition}, 0), ${quotedString(message)})).1`;

const TICKS: Record<number, string | undefined> = { 3: 'Milli', 6: 'Micro', 9: 'Nano' };

export function timeOfTicks(ticks: string, type: Type): string {
  if (widthOf(type) === 4) return cast(`toUInt32(${ticks})`, type);
  const scale = scaleOf(type);
  const finer = 3 * Math.max(1, Math.ceil(scale / 3));
  return cast(`fromUnixTimestamp64${TICKS[finer]}(toInt64(${ticks}) * ${10 ** (finer - scale)})`, type);
}

export const ticksOf = ({ sql, type }: Value) =>
  widthOf(type) === 4 ? `toInt64(${sql})` : `reinterpretAsInt64(${sql})`;

const MS_PER_DAY = 86_400_000;
/** In days. Older servers clamp what lies beyond. */
const EVERY_SERVERS_DATES = [-25_567, 120_529];

export function literal(constant: Constant, type: Type, hasWideDates: boolean): string {
  const base = baseOf(type);
  if (constant === null) return cast('NULL', type);
  if (Array.isArray(constant)) {
    const inner = childrenOf(base);
    const items = constant.map((item, at) => literal(item, inner[base.kind === 'array' ? 0 : at], hasWideDates));
    if (base.kind === 'array' && isNull(base.inner)) return `[${items.join(', ')}]`;
    return cast(base.kind === 'array' ? `[${items.join(', ')}]` : `tuple(${items.join(', ')})`, type);
  }
  if (isTemporal(type)) {
    const days = Number(constant) / (base.kind === 'date' ? 1 : 86_400 * 10 ** scaleOf(type));
    if (!hasWideDates && (days < EVERY_SERVERS_DATES[0] || days > EVERY_SERVERS_DATES[1])) {
      throw fault('VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE', 'This server takes only the dates from 1900 to 2299');
    }
    if (base.kind === 'time') return timeOfTicks(constant, type);
    return cast(`'${new Date(days * MS_PER_DAY).toISOString().slice(0, 10)}'`, type);
  }
  if (type.kind === 'string') return constant;
  if (base.kind === 'map') throw refusal('A constant map');
  // A server would read the digits of a decimal or of a wide integer as a float.
  const isExact = base.kind === 'decimal' || (base.kind === 'integer' && base.width > 8);
  return cast(isExact ? `'${constant}'` : constant, type);
}

/** The number that a value is, if it is a constant. */
export const numberOf = ({ constant }: Value): number | undefined =>
  typeof constant === 'string' && !Number.isNaN(Number(constant)) ? Number(constant) : undefined;

/** A server hashes a float's bits, by which -0 is not 0 and one NaN not another. */
export const asKey = ({ sql, type }: Value) =>
  familyOf(type) === 'float' ? cast(`if(isNaN(${sql}), nan, ${sql} + 0)`, type) : sql;
