// The statements of a script. The HTTP interface takes one at a time.

import { unquoted } from './quoting.js';
import { isWord, nesting, type Token, tokensOf } from './tokens.js';

export interface Statement {
  /** Where it lies in the script. */
  start: number;
  text: string;
  /** Without the inline data of an INSERT. */
  tokens: Token[];
  /** Those outside all brackets. */
  outer: Token[];
}

const READS = /^(\(|SELECT|WITH|FROM|EXPLAIN|SHOW|DESC|DESCRIBE|EXISTS)$/i;

export const hasPhrase = ({ outer }: Pick<Statement, 'outer'>, first: string, second: string) =>
  outer.some((token, at) => isWord(token, first) && isWord(outer[at + 1], second));

/** Whether it changes nothing. */
export const isRead = (statement: Statement) =>
  READS.test(statement.tokens[0].text) && !hasPhrase(statement, 'INSERT', 'INTO');

/** Whether these are `INSERT … FORMAT name`, after which the rest of the script is data. */
export function endsInFormat(outer: Token[]): boolean {
  if (!isWord(outer[0], 'INSERT') || !isWord(outer.at(-2), 'FORMAT')) return false;
  const isTableName = /^(INTO|TABLE|\.)$/i.test(outer[outer.length - 3].text);
  return !isTableName && !outer.some((token) => /^(SELECT|VALUES)$/i.test(token.text));
}

export function statementsOf(sql: string, isStandard = false, from = 0): Statement[] {
  const statements: Statement[] = [];
  let [tokens, outer, depth]: [Token[], Token[], number] = [[], [], 0];
  const finish = (end: number) => {
    if (tokens[0]) statements.push({ start: tokens[0].start, text: sql.slice(tokens[0].start, end), tokens, outer });
    [tokens, outer, depth] = [[], [], 0];
  };
  for (const token of tokensOf(sql, isStandard, from)) {
    if (token.text === ';') {
      finish(tokens.at(-1)?.end ?? 0);
      continue;
    }
    tokens.push(token);
    depth += nesting(token);
    if (depth > 0 || nesting(token) < 0) continue;
    outer.push(token);
    if (endsInFormat(outer)) finish(sql.length);
    if (tokens.length === 0) break;
  }
  finish(tokens.at(-1)?.end ?? 0);
  return statements;
}

export interface Placeholder {
  name: string;
  type: string;
  /** Where it lies in the script. */
  start: number;
  end: number;
}

/** Each `{name:Type}`. */
export function placeholdersOf({ tokens }: Statement): Placeholder[] {
  return tokens.flatMap((token, at): Placeholder[] => {
    if (token.text !== '{' || tokens[at + 2]?.text !== ':' || !/^[a-z_]/i.test(tokens[at + 1].text)) return [];
    let [type, next] = ['', at + 3];
    for (; next < tokens.length && tokens[next].text !== '}'; next++) {
      type += (type && tokens[next].start > tokens[next - 1].end ? ' ' : '') + tokens[next].text;
    }
    return next < tokens.length ? [{ name: tokens[at + 1].text, type, start: token.start, end: tokens[next].end }] : [];
  });
}

/** Whatever in it could be a name, in lower case. */
export function namesOf({ tokens }: Statement): string[] {
  const names = tokens.filter(({ text }) => /^["`a-z_\u0080-\uffff]/i.test(text));
  return [...new Set(names.map(({ text }) => unquoted(text).toLowerCase()))];
}

/** The format that ends it, as in `FORMAT CSV`. */
export function formatOf({ outer }: Statement): string | undefined {
  const formats = /^(JSON|CSV|TSV|TSKV|TabSep|Pretty|Vertical|Values|Markdown|Parquet|Arrow|RowBinary|XLSX$|Null$)/i;
  const isLast = (at: number) => at + 1 === outer.length || isWord(outer[at + 1], 'SETTINGS');
  return outer.find((token, at) => isWord(outer[at - 1], 'FORMAT') && formats.test(token.text) && isLast(at))?.text;
}
