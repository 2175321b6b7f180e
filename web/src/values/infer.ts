// The SQL type of JavaScript's values: for the columns of a new table, and for the values of the `sql` tag.

import { clientError } from '../client/error.js';
import { classOf, definedEntries, encodeValue, isList } from './encode.js';

const INTEGER_BITS = [64, 128, 256];

/** Why some values have no common type. */
export class NoCommonType extends Error {}

function kindOf(value: unknown): string {
  if (typeof value === 'bigint') return 'number';
  if (typeof value !== 'object') return typeof value;
  const kind = value instanceof Date ? 'Date' : classOf(value);
  return kind === 'Uint8Array' ? 'string' : isList(value) ? 'Array' : kind;
}

function numberType(values: (number | bigint)[]): string {
  if (values.some((value) => typeof value === 'number' && !Number.isSafeInteger(value))) return 'Float64';
  let [least, most]: (number | bigint)[] = [0, 0];
  for (const value of values) {
    if (value < least) least = value;
    if (value > most) most = value;
  }
  for (const bits of INTEGER_BITS) {
    const half = 1n << BigInt(bits - 1);
    if (least >= -half && most < half) return `Int${bits}`;
    if (least >= 0 && most < 2n * half) return `UInt${bits}`;
  }
  throw new NoCommonType('its integers need more than 256 bits');
}

const quoted = (name: string) => `\`${name.replace(/[`\\]/g, '\\$&')}\``;

/** `unknown` is the type of what no value tells of, such as the elements of empty arrays. */
export function commonType(all: readonly unknown[], unknown: string): string {
  const values = all.filter((value) => value != null);
  const scalar = (type: string) => (values.length < all.length ? `Nullable(${type})` : type);
  if (values.length === 0) return scalar(unknown);
  const kind = kindOf(values[0]);
  const other = values.find((value) => kindOf(value) !== kind);
  if (other !== undefined && values.some((value) => kindOf(value) === 'Object')) return scalar('JSON');
  if (other !== undefined) throw new NoCommonType(`it mixes values of the kinds ${kind} and ${kindOf(other)}`);
  const inner = (elements: unknown[]) => commonType(elements, unknown);
  const named: Record<string, string | undefined> = { string: 'String', boolean: 'Bool', Date: 'DateTime64(3)' };
  if (named[kind]) return scalar(named[kind]);
  if (kind === 'number') return scalar(numberType(values as number[]));
  if (kind === 'Object')
    return (all.includes(null) ? undefined : tupleType(values as Row[], unknown)) ?? scalar('JSON');
  if (all.includes(null)) throw new NoCommonType(`it mixes null and values of the kind ${kind}`);
  if (kind === 'Array') return `Array(${inner((values as unknown[][]).flatMap((list) => [...list]))})`;
  const entries = (values as Map<unknown, unknown>[]).flatMap((map) => [...map]);
  const keys = entries.map((entry) => entry[0]);
  return `Map(${commonType(keys, 'String')}, ${inner(entries.map((entry) => entry[1]))})`;
}

type Row = Record<string, unknown>;

/** For objects that all have the same keys, and values of one kind at each. */
function tupleType(objects: Row[], unknown: string): string | undefined {
  const keys = objects.map((object) => definedEntries(object).map((entry) => entry[0]));
  const names = [...new Set(keys.flat())];
  if (names.length === 0 || keys.some((own) => own.length < names.length)) return undefined;
  try {
    const types = names.map((name) =>
      commonType(
        objects.map((object) => object[name]),
        unknown,
      ),
    );
    if (types.some((type) => /JSON\)*$/.test(type))) return undefined;
    return `Tuple(${names.map((name, index) => `${quoted(name)} ${types[index]}`).join(', ')})`;
  } catch (thrown) {
    if (thrown instanceof NoCommonType) return undefined;
    throw thrown;
  }
}

export function parameterType(value: unknown): string {
  if (value === undefined) throw clientError('BAD_ARGUMENTS', 'A value in the SQL is undefined. Use null');
  // This refuses what has no SQL form, and values that hold themselves.
  if (typeof value === 'object') encodeValue(value, 'in the SQL');
  try {
    return commonType([value], 'Nothing');
  } catch (thrown) {
    if (!(thrown instanceof NoCommonType)) throw thrown;
    // An unnamed tuple comes out of a result as an array of mixed values.
    if (Array.isArray(value)) return `Tuple(${value.map(parameterType).join(', ')})`;
    throw clientError('NO_COMMON_TYPE', `A value in the SQL has no type: ${thrown.message}`);
  }
}
