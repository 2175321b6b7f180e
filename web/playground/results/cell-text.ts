// Values as text, in the forms that SQL writes them in.

import { elementType, kindOf, parseType, type SqlType } from './types.js';

export type Writer = (value: unknown) => string;

const TO_THE_SECOND = { dateStyle: 'short', timeStyle: 'medium' } as const;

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

function timeWriter({ name, args }: SqlType, sessionZone: string): Writer {
  const timeZone = args.find((arg) => arg.startsWith("'"))?.slice(1, -1) ?? sessionZone;
  const digits = name === 'DateTime64' ? Number(args[0]) : 0;
  // Swedish writes a date and a time as SQL does.
  const clock = timeZone === 'UTC' ? undefined : new Intl.DateTimeFormat('sv', { timeZone, ...TO_THE_SECOND });
  return (value) => {
    const iso = value instanceof Date ? value.toISOString() : String(value);
    const whole = clock ? clock.format(new Date(`${iso.slice(0, 19)}Z`)) : iso.slice(0, 19).replace('T', ' ');
    return digits > 0 ? `${whole}.${iso.slice(20, -1).padEnd(digits, '0').slice(0, digits)}` : whole;
  };
}

function nestedWriter(typeName: string, zone: string): Writer {
  const [type, write] = [parseType(typeName), writerFor(typeName, zone)];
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
      const names = type.args.map((arg) => arg.slice(0, -elementType(arg).length).trim());
      const writeElement = (tuple: Record<string, unknown>, name: string, index: number) =>
        name ? `${name}: ${writers[index](tuple[name.replace(/^`|`$|\\(.)/g, '$1')])}` : writers[index](tuple[index]);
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
