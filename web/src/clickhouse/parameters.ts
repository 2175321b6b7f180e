// Parameters go beside the SQL, as text that the server reads with the type in `{name:Type}`.

import type { Bytes } from '../protocol.js';
import { readTagged } from '../values/tagged.js';
import { Fault, fault } from './exceptions.js';
import { type InstantWriter, literal, timestampText } from './literals.js';
import { escaped, quotedName, quotedString } from './quoting.js';
import type { Search } from './session.js';
import { placeholdersOf, type Statement } from './statements.js';
import { contains, parseType } from './types.js';

/** The one form of an instant that every version reads in a parameter. */
const decimalSeconds: InstantWriter = (seconds, fraction) => {
  if (seconds >= 0) return `${timestampText(seconds)}.${fraction}`;
  const nanoseconds = Number(fraction);
  if (nanoseconds === 0) return `-${timestampText(-seconds)}.0`;
  if (seconds === -1) throw fault('BAD_QUERY_PARAMETER', 'A server misreads the last second of 1969');
  return `-${timestampText(-seconds - 1)}.${String(1e9 - nanoseconds).padStart(9, '0')}`;
};

/** A server refuses a field of over 128 KiB, and many proxies a URL of over 8 KiB. */
const MOST_URL_BYTES = 4000;

function parameterText(value: unknown, type: string, hasWideDates: boolean): string {
  if (type !== 'Identifier') return literal(value, parseType(type), { writeInstant: decimalSeconds, hasWideDates });
  if (typeof value === 'string') return value;
  throw fault('BAD_QUERY_PARAMETER', 'An identifier must be a string');
}

/** The text of a scalar is escaped already, and that of an array has quotes of its own. */
function asLiteral(text: string, type: string): string {
  if (type === 'Identifier') return quotedName(text);
  if (/^(Nullable\()?DateTime64/.test(type) && /^-?\d+\.\d+$/.test(text))
    return `CAST(toDecimal128('${text}', 9) AS ${type})`;
  // There is no cast from a text to a map.
  if (contains(parseType(type), (part) => part.kind === 'map')) {
    return `(SELECT * FROM format(TSV, ${quotedString(`value ${type}`)}, ${quotedString(text)}))`;
  }
  const isScalar =
    !contains(parseType(type), (part) => part.kind === 'array' || 'fields' in part) && !text.includes("'");
  return `CAST(${text === '\\N' ? 'NULL' : `'${isScalar ? text : escaped(text)}'`} AS ${type})`;
}

/** Those that do not fit in the URL go into the statement, as literals. */
export function withParameters(
  statement: Statement,
  given: [string, Bytes][],
  hasWideDates: boolean,
): { sql: string; search: Search } {
  const [values, fields] = [new Map(given), new Map<string, string>()];
  let [sql, copied, urlBytes] = ['', 0, 0];
  for (const { name, type, start, end } of placeholdersOf(statement)) {
    const [bytes, field] = [values.get(name), `param_${name}`];
    // The placeholders of a view have no values yet.
    if (!bytes) continue;
    let text: string;
    try {
      text = parameterText(readTagged(bytes)[0], type, hasWideDates);
    } catch (thrown) {
      throw thrown instanceof Fault ? fault('BAD_QUERY_PARAMETER', `${thrown.message} (parameter ${name})`) : thrown;
    }
    if (fields.get(field) === text) continue;
    const length = field.length + encodeURIComponent(text.slice(0, MOST_URL_BYTES)).length + 2;
    if (!fields.has(field) && urlBytes + length <= MOST_URL_BYTES) {
      fields.set(field, text);
      urlBytes += length;
    } else {
      sql += statement.text.slice(copied, start - statement.start) + asLiteral(text, type);
      copied = end - statement.start;
    }
  }
  return { sql: sql + statement.text.slice(copied), search: [...fields] };
}
