// A server's names of types, taken apart.

import { unquoted } from './quoting.js';
import { commaSeparated, tokensOf } from './tokens.js';

export type Type = { text: string } & (
  | { kind: 'bool' | 'string' | 'uuid' | 'ipv4' | 'ipv6' | 'json' | 'dynamic' | 'bfloat' | 'unknown' }
  | { kind: 'clock'; width: number; scale: number }
  | { kind: 'integer'; width: number; signed: boolean }
  | { kind: 'float' | 'date' | 'fixedString'; width: number }
  | { kind: 'decimal'; width: number; scale: number; precision: number }
  | { kind: 'time'; width: number; scale: number }
  | { kind: 'enum'; width: number; names: Map<number, string> }
  | { kind: 'nullable' | 'array' | 'dictionary'; inner: Type }
  | { kind: 'map'; fields: Type[] }
  | { kind: 'tuple'; fields: Type[]; names?: string[] }
);

const ALIASES = new Map([
  ['Nothing', 'UInt8'],
  ['Point', 'Tuple(Float64, Float64)'],
  ['Ring', 'Array(Point)'],
  ['LineString', 'Ring'],
  ['Polygon', 'Array(Ring)'],
  ['MultiLineString', 'Polygon'],
  ['MultiPolygon', 'Array(Polygon)'],
]);

const DECIMAL_DIGITS = [9, 18, 38, 76];

export function parseType(text: string): Type {
  const tokens = [...tokensOf(text)];
  const name = tokens[0]?.text ?? '';
  const items = commaSeparated(tokens.slice(2, -1));
  const typeAt = (index: number, from = 0) =>
    parseType(items[index] ? text.slice(items[index][from].start, items[index].at(-1)?.end) : '');
  const numberAt = (index: number, absent = 0) => Number(items[index]?.[0].text ?? absent);
  const [, family, bits] = /^(\D*)(\d*)$/.exec(name) ?? [];
  const width = Number(bits) / 8;
  const alias = name.startsWith('Interval') ? 'Int64' : ALIASES.get(name);
  if (alias) return { ...parseType(alias), text };
  switch (family) {
    case 'Int':
    case 'UInt':
      return { text, kind: 'integer', width: width || 4, signed: family === 'Int' };
    case 'Float':
      return { text, kind: 'float', width: width || 4 };
    case 'Decimal': {
      const precision = bits ? DECIMAL_DIGITS[Math.log2(width / 4)] : numberAt(0, 10);
      const stored = 4 << DECIMAL_DIGITS.findIndex((most) => precision <= most);
      return { text, kind: 'decimal', width: stored, precision, scale: numberAt(bits ? 0 : 1) };
    }
    case 'Date':
      return { text, kind: 'date', width: width || 2 };
    case 'DateTime':
      return { text, kind: 'time', width: width || 4, scale: width === 8 ? numberAt(0, 3) : 0 };
    case 'Time':
      return { text, kind: 'clock', width: width || 4, scale: width ? numberAt(0, 3) : 0 };
    case 'BFloat':
      return { text, kind: 'bfloat' };
    case 'JSON':
      return { text, kind: 'json' };
    case 'Dynamic':
    case 'Variant':
    case 'Geometry':
      return { text, kind: 'dynamic' };
    case 'Enum': {
      const members = items.map(([label, , ...value], index): [number, string] => [
        value.length > 0 ? Number(value.map((token) => token.text).join('')) : index + 1,
        unquoted(label.text),
      ]);
      return { text, kind: 'enum', width, names: new Map(members) };
    }
    case 'FixedString':
      return { text, kind: 'fixedString', width: numberAt(0) };
    case 'Bool':
    case 'String':
    case 'UUID':
    case 'IPv':
      return { text, kind: name.toLowerCase() as 'bool' | 'string' | 'uuid' | 'ipv4' | 'ipv6' };
    case 'Nullable':
      return { text, kind: 'nullable', inner: typeAt(0) };
    case 'Array':
      return { text, kind: 'array', inner: typeAt(0) };
    case 'LowCardinality':
      return { text, kind: 'dictionary', inner: typeAt(0) };
    case 'SimpleAggregateFunction':
      return typeAt(1);
    case 'Nested':
      return { text, kind: 'array', inner: parseType(text.replace(name, 'Tuple')) };
    case 'Map':
      return { text, kind: 'map', fields: [typeAt(0), typeAt(1)] };
    case 'Tuple': {
      const areNamed = items.length > 0 && items.every((item) => item.length > 1 && item[1].text !== '(');
      const fields = items.map((_, index) => typeAt(index, areNamed ? 1 : 0));
      return { text, kind: 'tuple', fields, names: areNamed ? items.map(([own]) => unquoted(own.text)) : undefined };
    }
    default:
      return { text, kind: 'unknown' };
  }
}

export const childrenOf = (type: Type): Type[] =>
  'inner' in type ? [type.inner] : 'fields' in type ? type.fields : [];

export const contains = (type: Type, test: (part: Type) => boolean): boolean =>
  test(type) || childrenOf(type).some((child) => contains(child, test));
