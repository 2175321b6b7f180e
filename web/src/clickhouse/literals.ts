// JavaScript's values as text for a server. A server wraps or clamps what does not fit, so that is refused here.

import { fault } from './exceptions.js';
import { escaped } from './quoting.js';
import { dayText } from './scalar-text.js';
import type { Type } from './types.js';

/** Writes a DateTime64, given its seconds since 1970 and the nine digits after them. */
export type InstantWriter = (seconds: number, fraction: string) => string;

export interface Style {
  writeInstant: InstantWriter;
  /** Whether the server takes the years 0 to 9999. Others clamp what lies outside 1900 to 2299. */
  hasWideDates: boolean;
}

const ISO_INSTANT = /^(\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d)(?:\.(\d{1,9}))?(Z|[+-]\d\d:\d\d)$/;
const NUMBER = /^([+-]?)(\d*)\.?(\d*)(?:e([+-]?\d{1,3}))?$/i;
const DEFAULTS: Partial<Record<Type['kind'], unknown>> = {
  nullable: null,
  string: '',
  fixedString: '',
  uuid: '0'.repeat(32).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'),
  ipv4: '0.0.0.0',
  ipv6: '::',
  date: new Date(0),
  time: new Date(0),
  array: [],
  map: new Map(),
  json: '{}',
  dynamic: null,
  clock: '00:00:00',
  tuple: new Map(),
};

function shown(value: unknown): string {
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? 'an invalid Date' : value.toISOString();
  if (typeof value === 'object' && value !== null) return value instanceof Map ? 'an object' : 'an array';
  return typeof value === 'string' ? `'${value.slice(0, 100)}'` : String(value);
}

const cannotHold = (type: Type, value: unknown) => `The type ${type.text} cannot hold ${shown(value)}`;
const mismatch = (type: Type, value: unknown) => fault('TYPE_MISMATCH', cannotHold(type, value));
const outOfRange = (type: Type, value: unknown) => fault('VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE', cannotHold(type, value));

const isNumeric = (value: unknown): value is number | bigint => typeof value === 'number' || typeof value === 'bigint';

function defaultOf(type: Type): unknown {
  if (type.kind === 'dictionary') return defaultOf(type.inner);
  if (type.kind === 'enum') return type.names.get(Math.min(...type.names.keys()));
  if (type.kind === 'tuple' && !type.names) return type.fields.map(defaultOf);
  return type.kind in DEFAULTS ? DEFAULTS[type.kind] : 0;
}

function integerText(value: unknown, type: Type & { kind: 'integer' }): string {
  if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    throw fault('VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE', `The number ${value} may have been rounded. Pass a bigint`);
  }
  if (typeof value === 'object') throw mismatch(type, value);
  const text = String(typeof value === 'boolean' ? Number(value) : (value as string));
  if (!/^[+-]?\d+$/.test(text)) throw outOfRange(type, value);
  const number = BigInt(text);
  if (number !== BigInt[type.signed ? 'asIntN' : 'asUintN'](8 * type.width, number)) throw outOfRange(type, value);
  return String(number);
}

function floatText(value: unknown, type: Type & { width: number }): string {
  if (typeof value === 'string' && /^[+-]?(inf|infinity|nan)$/i.test(value)) return value;
  if (!isNumeric(value) && !(typeof value === 'string' && /\d/.test(value) && NUMBER.test(value)))
    throw mismatch(type, value);
  const number = Number(value);
  if (!Number.isFinite(number) && typeof value === 'number') return number > 0 ? 'inf' : number < 0 ? '-inf' : 'nan';
  const isRounded = typeof value === 'bigint' && Number.isFinite(number) && BigInt(number) !== value;
  if (isRounded || !Number.isFinite(type.width === 4 ? Math.fround(number) : number)) throw outOfRange(type, value);
  return Object.is(number, -0) ? '-0' : String(number);
}

function decimalText(value: unknown, type: Type & { kind: 'decimal' }): string {
  if (!isNumeric(value) && typeof value !== 'string') throw mismatch(type, value);
  const [, sign, whole = '', fraction = '', exponent = 0] = NUMBER.exec(String(value)) ?? [];
  if (!(whole + fraction)) throw outOfRange(type, value);
  const [digits, shift] = [BigInt(whole + fraction), Number(exponent) + type.scale - fraction.length];
  const factor = 10n ** BigInt(Math.abs(shift));
  const unscaled = String(shift < 0 ? digits / factor : digits * factor);
  if ((shift < 0 && digits % factor !== 0n) || unscaled.length > type.precision) throw outOfRange(type, value);
  const padded = unscaled.padStart(type.scale + 1, '0');
  const point = padded.length - type.scale;
  return `${sign === '-' ? sign : ''}${padded.slice(0, point)}${type.scale > 0 ? '.' : ''}${padded.slice(point)}`;
}

const daysOf = ({ hasWideDates }: Style) =>
  hasWideDates ? ['0000-01-01', '9999-12-31'] : ['1900-01-01', '2299-12-31'];

function dateText(value: unknown, type: Type & { width: number }, style: Style): string {
  if (!(value instanceof Date) && typeof value !== 'string') throw mismatch(type, value);
  const ms = new Date(value).getTime();
  const [first, last] = type.width === 2 ? ['1970-01-01', '2149-06-06'] : daysOf(style);
  const day = Number.isNaN(ms) ? '' : dayText(ms);
  if (day < first || day > last || (typeof value === 'string' && value !== day)) throw outOfRange(type, value);
  return day;
}

/** Ten digits, so that no server takes it for a date. */
export const timestampText = (seconds: number) => String(seconds).padStart(10, '0');

function timeText(value: unknown, type: Type & { kind: 'time' }, style: Style): string {
  const isWide = type.width === 8;
  const [firstDay, lastDay] = daysOf(style).map((day) => Date.parse(day) / 1000);
  const most = Math.floor(2 ** 63 / 10 ** type.scale);
  const [first, end] = isWide ? [Math.max(firstDay, -most), Math.min(lastDay + 86_400, most)] : [0, 2 ** 32];
  const iso = typeof value === 'string' ? ISO_INSTANT.exec(value) : null;
  let ms: number;
  if (iso) ms = Date.parse(iso[1].replace(' ', 'T') + iso[3]);
  else if (value instanceof Date) ms = value.getTime();
  else if (isNumeric(value) && !isWide && Number(value) % 1 === 0) ms = 1000 * Number(value);
  else if (typeof value !== 'string') throw mismatch(type, value);
  else {
    // It has no zone, so only the server can place it. Its day still tells whether it fits.
    const day = Date.parse(/^\d{4}-\d\d-\d\d/.exec(value)?.[0] ?? '') / 1000;
    if (day < first || day >= end) throw outOfRange(type, value);
    return escaped(value);
  }
  const seconds = Math.floor(ms / 1000);
  if (!(seconds >= first && seconds < end) || /[1-9]/.test(iso?.[2]?.slice(type.scale) ?? ''))
    throw outOfRange(type, value);
  const fraction = iso ? (iso[2] ?? '') : String(ms - 1000 * seconds).padStart(3, '0');
  return isWide ? style.writeInstant(seconds, fraction.slice(0, type.scale).padEnd(9, '0')) : timestampText(seconds);
}

function stringText(value: unknown, type: Type): string {
  if (typeof value === 'string' || value instanceof Uint8Array) return escaped(value);
  if (isNumeric(value)) return String(value);
  throw mismatch(type, value);
}

function jsonText(value: unknown, type: Type): string {
  const inner = (own: unknown) => jsonText(own, type);
  if (Array.isArray(value)) return `[${value.map(inner).join()}]`;
  if (value instanceof Map) return `{${Array.from(value, (entry: unknown[]) => entry.map(inner).join(':')).join()}}`;
  if (value instanceof Uint8Array || (typeof value === 'number' && !Number.isFinite(value)))
    throw mismatch(type, value);
  return typeof value === 'bigint' ? String(value) : JSON.stringify(value ?? null);
}

function elementsOf(value: unknown, type: Type & { kind: 'tuple' }): unknown[] {
  if (Array.isArray(value) && value.length === type.fields.length) return value;
  const { names } = type;
  if (!(value instanceof Map) || !names) throw mismatch(type, value);
  const given = value as Map<string, unknown>;
  const stray = [...given.keys()].find((name) => !names.includes(name));
  if (stray !== undefined) throw fault('TYPE_MISMATCH', `The type ${type.text} has no element named ${stray}`);
  return names.map((name, index) => (given.has(name) ? given.get(name) : defaultOf(type.fields[index])));
}

/** As a field of TSV or a parameter, or if it is nested, as an element of an array. Objects come as Maps. */
export function literal(value: unknown, type: Type, style: Style, isNested = false): string {
  if (type.kind === 'dictionary') return literal(value, type.inner, style, isNested);
  if (value == null) {
    if (['nullable', 'dynamic', 'unknown'].includes(type.kind)) return isNested ? 'NULL' : '\\N';
    throw fault('CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN', cannotHold(type, value));
  }
  const quoted = (text: string) => (isNested ? `'${text}'` : text);
  const element = (own: unknown, ownType: Type) => literal(own, ownType, style, true);
  const isComposite = type.kind === 'array' || 'fields' in type;
  if (isComposite && typeof value === 'string' && !isNested && !/[\t\n]/.test(value)) return value;
  switch (type.kind) {
    case 'nullable':
      return literal(value, type.inner, style, isNested);
    case 'integer':
      return integerText(value, type);
    case 'float':
      return floatText(value, type);
    case 'bfloat':
      return floatText(value, { ...type, width: 4 });
    case 'json':
      return quoted(escaped(typeof value === 'string' ? value : jsonText(value, type)));
    case 'decimal':
      return decimalText(value, type);
    case 'date':
      return quoted(dateText(value, type, style));
    case 'time':
      return quoted(timeText(value, type, style));
    case 'bool': {
      const text = typeof value === 'boolean' ? String(value) : stringText(value, type);
      if (!/^(true|false|0|1)$/i.test(text)) throw outOfRange(type, value);
      return String(/^[t1]/i.test(text));
    }
    case 'enum': {
      const name = isNumeric(value) ? type.names.get(Number(value)) : value;
      if (name === undefined) throw outOfRange(type, value);
      return quoted(stringText(name, type));
    }
    case 'array':
      if (!Array.isArray(value) && !(value instanceof Uint8Array)) throw mismatch(type, value);
      return `[${Array.from(value as unknown[], (own) => element(own, type.inner)).join()}]`;
    case 'map': {
      if (!(value instanceof Map)) throw mismatch(type, value);
      const entry = (pair: unknown[]) => pair.map((own, index) => element(own, type.fields[index])).join(':');
      return `{${Array.from(value, entry).join()}}`;
    }
    case 'tuple': {
      const texts = elementsOf(value, type).map((own, index) => element(own, type.fields[index]));
      return `(${texts.join()})`;
    }
    case 'dynamic':
    case 'unknown':
      if (Array.isArray(value)) return `[${value.map((own) => element(own, type)).join()}]`;
      if (value instanceof Date) return quoted(value.toISOString());
      return typeof value === 'boolean' || isNumeric(value) ? String(value) : quoted(stringText(value, type));
    default:
      return quoted(stringText(value, type));
  }
}
