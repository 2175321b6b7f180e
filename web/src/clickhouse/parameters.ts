// Parameters go beside the SQL, as text that the server reads with the type in `{name:Type}`.

import type { Bytes } from '../protocol.js';
import { readTagged } from '../values/tagged.js';
import { Fault, fault } from './exceptions.js';
import { type InstantWriter, literal, timestampText } from './literals.js';
import { placeholdersOf, type Statement } from './statements.js';
import { parseType } from './types.js';

/** The one form of an instant that every version reads in a parameter. */
const decimalSeconds: InstantWriter = (seconds, fraction) => {
  if (seconds >= 0) return `${timestampText(seconds)}.${fraction}`;
  const nanoseconds = Number(fraction);
  if (nanoseconds === 0) return `-${timestampText(-seconds)}.0`;
  if (seconds === -1) throw fault('BAD_QUERY_PARAMETER', 'A server misreads the last second of 1969');
  return `-${timestampText(-seconds - 1)}.${String(1e9 - nanoseconds).padStart(9, '0')}`;
};

function parameterText(value: unknown, type: string): string {
  if (type !== 'Identifier') return literal(value, parseType(type), decimalSeconds);
  if (typeof value === 'string') return value;
  throw fault('BAD_QUERY_PARAMETER', 'An identifier must be a string');
}

export function parametersOf(statement: Statement, given: [string, Bytes][]): [string, string][] {
  const [values, texts] = [new Map(given), new Map<string, string>()];
  for (const [name, type] of placeholdersOf(statement)) {
    const bytes = values.get(name);
    // The placeholders of a view have no values yet.
    if (!bytes) continue;
    try {
      const text = parameterText(readTagged(bytes)[0], type);
      if ((texts.get(name) ?? text) !== text) throw fault('BAD_QUERY_PARAMETER', 'Its types need different texts');
      texts.set(name, text);
    } catch (thrown) {
      throw thrown instanceof Fault ? fault('BAD_QUERY_PARAMETER', `${thrown.message} (parameter ${name})`) : thrown;
    }
  }
  return [...texts].map(([name, text]) => [`param_${name}`, text]);
}
