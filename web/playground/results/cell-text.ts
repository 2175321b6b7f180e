// Values as text, in the forms that SQL writes them in.

import { elementType, isSelfDescribing, kindOf, parseType, type SqlType, tupleNames, zoneOf } from './types.js';
import { wallText, zoneNamed } from './zones.js';

export type Writer = (value: unknown) => string;

function writeFloat(value: number, isSingle: boolean): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? 'nan' : value > 0 ? 'inf' : '-inf';
  // Widened to 64 bits, 0.1 would show as 0.10000000149011612.
  for (let digits = 1; isSingle && digits <= 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return String(short);
  }
  return String(value);
}

function writeBytes(bytes: Uint8Array): string {
  const write = (byte: number) =>
    byte >= 0x20 && byte < 0x7f ? String.fromCharCode(byte) : `\\x${byte.toString(16).padStart(2, '0').toUpperCase()}`;
  return Array.from(bytes, write).join('');
}

function timeWriter(type: SqlType, sessionZone: string): Writer {
  const zone = zoneNamed(zoneOf(type) ?? sessionZone);
  const digits = type.name === 'DateTime64' ? Number(type.args[0]) : 0;
  return (value) => {
    const iso = value instanceof Date ? value.toISOString() : String(value);
    const whole = wallText(zone.wallTime(Date.parse(`${iso.slice(0, 19)}Z`))).slice(0, 19);
    return digits > 0 ? `${whole}.${iso.slice(20, -1).padEnd(digits, '0').slice(0, digits)}` : whole;
  };
}

/** Unlike `JSON.stringify`, it writes a bigint, NaN and a time in the session's zone. */
function jsonWriter(zoneName: string): Writer {
  const zone = zoneNamed(zoneName);
  return function write(value): string {
    if (value instanceof Date) return `"${wallText(zone.wallTime(value.getTime())).replace('.000', '')}"`;
    if (Array.isArray(value)) return `[${value.map(write).join(', ')}]`;
    if (typeof value === 'string') return JSON.stringify(value);
    if (typeof value === 'number') return writeFloat(value, false);
    if (typeof value !== 'object' || value === null) return String(value);
    const members = Object.entries(value).map(([key, member]) => `${JSON.stringify(key)}: ${write(member)}`);
    return `{${members.join(', ')}}`;
  };
}

/** For a value inside another, where text has quotes. */
export function nestedWriter(typeName: string, zone: string): Writer {
  const type = parseType(typeName);
  if (isSelfDescribing(type)) return jsonWriter(zone);
  const write = writerFor(typeName, zone);
  if (type.name === 'Bool' || ['number', 'compound'].includes(kindOf(type))) return write;
  return (value) => (value === null ? write(value) : `'${write(value).replaceAll("'", "\\'")}'`);
}

function presentWriter(type: SqlType, zone: string): Writer {
  const inner = () => type.args.map((arg) => nestedWriter(elementType(arg), zone));
  switch (type.name) {
    case 'Float32':
    case 'Float64':
      return (value) => writeFloat(value as number, type.name === 'Float32');
    case 'DateTime':
    case 'DateTime64':
      return timeWriter(type, zone);
    case 'JSON':
    case 'JSONB':
    case 'Dynamic':
    case 'Variant': {
      const write = jsonWriter(zone);
      return (value) => (typeof value === 'string' ? value : write(value));
    }
    case 'Array': {
      const [write] = inner();
      return (value) => `[${(value as unknown[]).map((item) => write(item)).join(', ')}]`;
    }
    case 'Map': {
      const [writeKey, writeValue] = inner();
      const writePair = ([key, value]: [unknown, unknown]) => `${writeKey(key)}: ${writeValue(value)}`;
      return (value) => `{${Array.from(value as Map<unknown, unknown>, writePair).join(', ')}}`;
    }
    case 'Tuple': {
      const writers = inner();
      const names = tupleNames(type);
      const writeElement = (tuple: Record<string, unknown>, name: string, index: number) =>
        name ? `${name}: ${writers[index](tuple[name])}` : writers[index](tuple[index]);
      return (value) =>
        `(${names.map((name, at) => writeElement(value as Record<string, unknown>, name, at)).join(', ')})`;
    }
    default:
      return (value) => (value instanceof Uint8Array ? writeBytes(value) : String(value));
  }
}

/** `zone` is for times whose type names none. */
export function writerFor(typeName: string, zone: string): Writer {
  const write = presentWriter(parseType(typeName), zone);
  return (value) => (value === null ? 'NULL' : write(value));
}
