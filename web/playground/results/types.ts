// Reading the name of a column's type.

export interface SqlType {
  name: string;
  /** The text of each argument. */
  args: string[];
}

export type Kind = 'number' | 'time' | 'category' | 'compound';

const QUOTED_OR_MARK = /'(?:\\.|[^'\\])*'|`(?:\\.|[^`\\])*`|[(),]/g;

/** Without the wrappers that change nothing of how a value is written. */
export function parseType(text: string): SqlType {
  const args: string[] = [];
  let [depth, start] = [0, 0];
  for (const { 0: token, index } of text.matchAll(QUOTED_OR_MARK)) {
    if (token === '(' && depth++ === 0) start = index + 1;
    if ((token === ',' && depth === 1) || (token === ')' && --depth === 0)) {
      args.push(text.slice(start, index).trim());
      start = index + 1;
    }
  }
  const [name] = text.split('(', 1);
  const isWrapper = ['Nullable', 'LowCardinality', 'SimpleAggregateFunction'].includes(name);
  return isWrapper ? parseType(args[args.length - 1]) : { name, args };
}

/** An element of a tuple may have its name in front. */
export const elementType = (text: string): string => text.replace(/^(\w+|`(?:\\.|[^`\\])*`) /, '');

/** The names of a tuple's elements, which are empty if it has none. */
export const tupleNames = ({ args }: SqlType): string[] =>
  args.map((arg) =>
    arg
      .slice(0, -elementType(arg).length)
      .trim()
      .replace(/^`|`$|\\(.)/g, '$1'),
  );

/** The zone that a time's type names. */
export const zoneOf = ({ args }: SqlType): string | undefined => args.find((arg) => arg.startsWith("'"))?.slice(1, -1);

/** Its values come as JSON would have them, each with a type of its own. */
export const isSelfDescribing = ({ name }: SqlType): boolean => /^(JSONB?|Dynamic|Variant)$/.test(name);

export function kindOf({ name }: SqlType): Kind {
  if (/^(U?Int\d|Float|Decimal)/.test(name)) return 'number';
  if (name.startsWith('Date')) return 'time';
  return /^(Array|Tuple|Map|JSONB?|AggregateFunction)$/.test(name) ? 'compound' : 'category';
}
