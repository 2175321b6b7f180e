// Turns the values of a fragment, and `$1`, into the engine's typed parameters.

import { parameterType } from '../values/infer.js';
import { clientError } from './error.js';
import { Identifier, Sql } from './sql.js';

export type Params = Record<string, unknown> | readonly unknown[];

export interface Bound {
  text: string;
  params: Record<string, unknown>;
}

/** Stands in the text for a value of a fragment. */
const SLOT = '\0';

const withEscapes = (quote: string) => `${quote}[^${quote}\\\\]*(?:\\\\[^][^${quote}\\\\]*)*${quote}`;
/** Comments, and then whatever else must be skipped whole. */
const tokens = (comment: string, string: string) =>
  new RegExp(
    String.raw`(${comment}.*|/\*[^]*?\*/)|(\$(?:[a-z_]\w*)?\$)[^]*?\2|${string}|${withEscapes('`')}|[\w$]+|\S`,
    'gi',
  );
const STANDARD_TOKENS = tokens('--', `e${withEscapes("'")}|'[^']*'|"[^"]*"`);
const CLICKHOUSE_TOKENS = tokens('(?:--|//|#[ !])', `${withEscapes("'")}|${withEscapes('"')}`);

const ENDS_KEYS = /^(LIMIT|OFFSET|HAVING|SETTINGS|SELECT|WINDOW|QUALIFY|;)$/;
const OPERATOR = /^([^\w,);\0]|IN|IS|NOT|I?LIKE|BETWEEN|AND|OR)$/;

/** No character of it can end a name, a string or a comment. */
const quoted = (name: string) =>
  `\`${name.replace(/[\\"'`$*\0\n\r]/g, (sign) => `\\x${sign.charCodeAt(0).toString(16).padStart(2, '0')}`)}\``;

const misuse = (message: string) => clientError('BAD_ARGUMENTS', message);

function bindWith(pattern: RegExp, text: string, slots: unknown[], given: Params): Bound {
  const positional = Array.isArray(given) ? (given as unknown[]) : undefined;
  const params: Bound['params'] = positional ? {} : { ...given };
  /** For each open bracket: whether this is a list of keys. */
  const inKeys = [false];
  let [previous, slot, isAfterKey] = ['', 0, false];

  function refuseKey(): never {
    throw misuse('A value in ORDER BY, GROUP BY or PARTITION BY is a constant. For a column, use sql.identifier(name)');
  }

  function placeholder(name: string, value: unknown): string {
    if (value instanceof Identifier) return value.parts.map(quoted).join('.');
    isAfterKey = inKeys.at(-1)! && (previous === 'BY' || previous === ',');
    params[name] = value;
    return `{${name}:${parameterType(value)}}`;
  }

  text = text.replace(pattern, (token: string, comment?: string) => {
    if (comment) return comment.replaceAll(SLOT, () => (slot++, '?'));
    const word = token.length < 20 ? token.toUpperCase() : '';
    if (isAfterKey && !OPERATOR.test(word)) refuseKey();
    isAfterKey = false;
    if (token === SLOT && slot < slots.length) token = placeholder(`_p${slot}`, slots[slot++]);
    else if (slots.length > 0 && token.includes(SLOT)) {
      throw misuse(
        "A value cannot stand inside quotes. Put all the text in the value, as in LIKE ${'%' + text + '%'}, " +
          'and for a name use sql.identifier(name)',
      );
    } else if (positional && /^\$\d+$/.test(token)) {
      const index = Number(token.slice(1)) - 1;
      if (!(index in positional)) throw misuse(`There is no value for ${token}: params has ${positional.length}`);
      token = placeholder(`_${index + 1}`, positional[index]);
    } else if (word === '(' || word === '[') inKeys.push(false);
    else if ((word === ')' || word === ']') && inKeys.length > 1) inKeys.pop();
    else if (word === 'BY') inKeys[inKeys.length - 1] = /^(ORDER|GROUP|PARTITION)$/.test(previous);
    else if (ENDS_KEYS.test(word)) inKeys[inKeys.length - 1] = false;
    previous = word;
    return token;
  });
  if (isAfterKey) refuseKey();
  return { text, params };
}

export function bind(sql: string | Sql, params: Params = {}, isStandard: boolean): Bound {
  if (typeof sql === 'string' && !Array.isArray(params)) return { text: sql, params: params as Bound['params'] };
  if (typeof sql !== 'string' && !(sql instanceof Sql)) {
    throw misuse(`The SQL must be a string or a fragment, not ${typeof sql}`);
  }
  const [text, slots] = typeof sql === 'string' ? [sql, []] : [sql.strings.join(SLOT), sql.values];
  if (slots.length > 0 && text.split(SLOT).length > slots.length + 1) throw misuse('A fragment cannot hold U+0000');
  return bindWith(isStandard ? STANDARD_TOKENS : CLICKHOUSE_TOKENS, text, slots, params);
}
