// Finding statements in a script. The highlighter's tokens tell which semicolons are inside strings and comments.

import { dialect } from './dialect.js';

export interface Span {
  from: number;
  to: number;
}

interface Token extends Span {
  name: string;
}

type Tree = ReturnType<typeof dialect.language.parser.parse>;

function tokensOf(tree: Tree): Token[] {
  const tokens: Token[] = [];
  tree.iterate({
    enter({ name, from, to, node }) {
      if (to > from && !node.firstChild && !/Comment$|^Script$/.test(name)) tokens.push({ name, from, to });
    },
  });
  return tokens;
}

const parse = (sql: string): Tree => dialect.language.parser.parse(sql);

/** From the first token of each to its last, without the semicolon. */
export function statementsIn(script: string | Tree): Span[] {
  const statements: Span[] = [];
  let open: Span | undefined;
  for (const { name, from, to } of tokensOf(typeof script === 'string' ? parse(script) : script)) {
    if (name === ';') open = undefined;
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
  const tokens = tokensOf(parse(statement));
  const words = tokens.map(({ from, to }) => statement.slice(from, to).toUpperCase());
  const place = words.findIndex(
    (word, index) =>
      word === 'FORMAT' &&
      /^(?!ASC$|DESC$|FINAL$)\w+$/.test(words[index + 1] ?? '') &&
      (words[index + 2] ?? 'SETTINGS') === 'SETTINGS',
  );
  return place < 0 ? statement : statement.slice(0, tokens[place].from) + statement.slice(tokens[place + 1].to);
}
