// The `sql` tag: fragments of SQL whose values stay values, however the fragments are put together.

import { clientError } from './error.js';

/** The name of a table or a column, in its parts. */
export class Identifier {
  constructor(readonly parts: readonly string[]) {}
}

/** A piece of SQL. A value stands between each two of its strings. */
export class Sql {
  readonly strings: string[];
  readonly values: unknown[] = [];

  /** @internal */
  constructor(strings: readonly string[], values: readonly unknown[]) {
    this.strings = [strings[0]];
    values.forEach((value, index) => {
      const inner = value instanceof Sql ? value : { strings: ['', ''], values: [value] };
      this.strings[this.strings.length - 1] += inner.strings[0];
      inner.values.forEach((own, at) => {
        this.values.push(own);
        this.strings.push(inner.strings[at + 1]);
      });
      this.strings[this.strings.length - 1] += strings[index + 1];
    });
  }

  /** Put into a plain string, it would lose its values. */
  toString(): never {
    throw clientError('BAD_ARGUMENTS', 'A fragment is not a string. Put it in another sql`…` template');
  }
}

/** The text is taken as it was typed, backslashes too, but for those that a template cannot do without. */
export function sql(strings: TemplateStringsArray, ...values: unknown[]): Sql {
  if (!Array.isArray(strings.raw)) throw clientError('BAD_ARGUMENTS', 'sql is a template tag: sql`SELECT …`');
  const typed = strings.raw.map((piece: string) =>
    piece.replace(/\\(`|\$(?=\{))|\\\\/g, (pair, sign?: string) => sign ?? pair),
  );
  return new Sql(typed, values);
}

/** A name, which may come from a user. Several are the parts of one, as in `database.table`. */
sql.identifier = (...parts: string[]): Sql => {
  if (parts.length === 0 || !parts.every((part) => typeof part === 'string' && part !== '')) {
    throw clientError('BAD_ARGUMENTS', 'sql.identifier() takes a name');
  }
  return new Sql(['', ''], [new Identifier(parts)]);
};

/** Fragments or values, with the separator between them. The separator is SQL. */
sql.join = (items: Iterable<unknown>, separator: string | Sql = ', '): Sql => {
  const between = separator instanceof Sql ? separator : sql.raw(separator);
  const all = [...items].flatMap((item) => [between, item]).slice(1);
  return new Sql(['', ...all.map(() => '')], all);
};

/** Text that is SQL. It must never come from a user. */
sql.raw = (text: string): Sql => {
  if (typeof text !== 'string') throw clientError('BAD_ARGUMENTS', 'sql.raw() takes a string');
  return new Sql([text], []);
};
