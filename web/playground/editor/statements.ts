// Finding the statements of a script, and the clauses of a statement.

import { dialect } from '../state/schema.js';
import { clauseOf, nameAt, nest, splitAtCommas } from './brackets.js';
import { nameOf, type Span, type Token, tokenize } from './lexer.js';

/** One keystroke has several parts of the page ask about the same text. */
let lastTokenized = { sql: '', isStandard: true, tokens: [] as Token[] };

export function tokensOf(sql: string): Token[] {
  const isStandard = dialect.value === 'standard';
  if (sql !== lastTokenized.sql || isStandard !== lastTokenized.isStandard) {
    lastTokenized = { sql, isStandard, tokens: tokenize(sql, isStandard) };
  }
  return lastTokenized.tokens;
}

/** From the first token of each to its last, without the semicolon. */
export function statementsIn(script: string): Span[] {
  const statements: Span[] = [];
  let open: Span | undefined;
  for (const { upper, from, to } of tokensOf(script)) {
    if (upper === ';') open = undefined;
    else if (open) open.to = to;
    else statements.push((open = { from, to }));
  }
  return statements;
}

/** The statement around a position, or else the one before it. */
export function statementAt(statements: Span[], position: number): Span | undefined {
  return statements.filter((statement) => statement.from <= position).at(-1) ?? statements.at(0);
}

export function lastStatement(script: string): string {
  const last = statementsIn(script).at(-1);
  return last ? script.slice(last.from, last.to) : '';
}

/** A FORMAT clause would overrule the format that an export asks for. */
export function withoutFormatClause(statement: string): string {
  const tokens = tokensOf(statement);
  const place = tokens.findIndex(
    ({ upper }, index) =>
      upper === 'FORMAT' &&
      /^(?!ASC$|DESC$|FINAL$)\w+$/.test(tokens[index + 1]?.upper ?? '') &&
      (tokens[index + 2]?.upper ?? 'SETTINGS') === 'SETTINGS',
  );
  return place < 0 ? statement : statement.slice(0, tokens[place].from) + statement.slice(tokens[place + 1].to);
}

/** The text that the statement's own SETTINGS clause gives a setting. */
export function settingIn(statement: string, name: string): string | undefined {
  const assignments = splitAtCommas(clauseOf(nest(tokensOf(statement)), 'SETTINGS', ['FORMAT']));
  const value = assignments.filter(([setting]) => nameAt(setting) === name).at(-1)?.[2];
  return value?.kind === 'string' ? nameOf(value) : undefined;
}
