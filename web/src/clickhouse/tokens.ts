// Just enough of ClickHouse's lexer to find where statements, parameters and the parts of a type begin and end.

export interface Token {
  text: string;
  start: number;
  end: number;
}

const LINE_COMMENT = /(?:--|\/\/|#[ !]).*/y;
const STANDARD_LINE_COMMENT = /--.*/y;
const HEREDOC = /(\$\w*\$)[^]*?\1/y;
const WORD_OR_SIGN = /[\w$\u0080-\uffff]+|[^]/y;
const BLANK = /\s+/y;

function endOf(pattern: RegExp, sql: string, start: number): number | undefined {
  pattern.lastIndex = start;
  return pattern.test(sql) ? pattern.lastIndex : undefined;
}

function endOfQuoted(sql: string, start: number, isStandard: boolean): number | undefined {
  const quote = sql[start];
  if (!'\'"`'.includes(quote)) return undefined;
  const hasEscapes = !isStandard || quote === '`' || /(^|\W)e$/i.test(sql.slice(Math.max(0, start - 2), start));
  let at = start + 1;
  while (at < sql.length && (sql[at] !== quote || sql[at + 1] === quote)) {
    at += (hasEscapes && sql[at] === '\\') || sql[at] === quote ? 2 : 1;
  }
  return Math.min(at + 1, sql.length);
}

function endOfBlockComment(sql: string, start: number): number | undefined {
  if (!sql.startsWith('/*', start)) return undefined;
  let [at, depth] = [start + 2, 1];
  while (depth > 0 && at < sql.length) {
    const step = sql.startsWith('/*', at) ? 1 : sql.startsWith('*/', at) ? -1 : 0;
    depth += step;
    at += step ? 2 : 1;
  }
  return at;
}

export function* tokensOf(sql: string, isStandard = false, from = 0): Generator<Token, void> {
  const lineComment = isStandard ? STANDARD_LINE_COMMENT : LINE_COMMENT;
  for (let start = from, end; start < sql.length; start = end) {
    end = endOf(BLANK, sql, start) ?? endOf(lineComment, sql, start) ?? endOfBlockComment(sql, start);
    if (end !== undefined) continue;
    end =
      endOfQuoted(sql, start, isStandard) ??
      endOf(HEREDOC, sql, start) ??
      endOf(WORD_OR_SIGN, sql, start) ??
      sql.length;
    yield { text: sql.slice(start, end), start, end };
  }
}

export const isWord = (token: Token | undefined, word: string) => token?.text.toUpperCase() === word;

/** How a token changes the depth of brackets. */
export const nesting = ({ text }: Token) => ('([{'.includes(text) ? 1 : ')]}'.includes(text) ? -1 : 0);

/** Splits at the commas that are not in brackets. */
export function commaSeparated(tokens: Token[]): Token[][] {
  const items: Token[][] = [[]];
  let depth = 0;
  for (const token of tokens) {
    depth += nesting(token);
    if (depth === 0 && token.text === ',') items.push([]);
    else items[items.length - 1].push(token);
  }
  return items.filter((item) => item.length > 0);
}
