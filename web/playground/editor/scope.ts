// The names that a statement gives a meaning at the cursor: its WITH tables, what it reads from, and its aliases.

import { clauseOf, type Group, nameAt, nest, type Part, splitAtCommas } from './brackets.js';
import { KEYWORDS } from './language.js';
import type { Token } from './lexer.js';
import { tokensOf } from './statements.js';

/** A table, a subquery or a call of a table function. */
export interface Source {
  /** Its alias, or else its own name. */
  name?: string;
  /** As it is written, with any alias. */
  sql: string;
}

export interface Scope {
  /** The items of the WITH clauses in reach, as they are written. */
  withItems: string[];
  withTables: string[];
  /** The innermost first. */
  sources: Source[];
  aliases: string[];
  /** The name of a table belongs at the cursor. */
  expectsTable: boolean;
}

const AFTER_FROM =
  'SELECT PREWHERE WHERE GROUP HAVING WINDOW QUALIFY ORDER LIMIT SETTINGS FORMAT SET VALUES RETURNING'.split(' ');
/** In the brackets of these, FROM stands before a value. */
const TAKE_FROM = ['EXTRACT', 'SUBSTRING', 'TRIM', 'OVERLAY'];

/** Where a table's name, or a subquery, starts or would start. */
function sourcePlaces({ parts }: Group): number[] {
  const places: number[] = [];
  let isInFrom = false;
  parts.forEach(({ upper }, index) => {
    const before = parts[index - 1]?.upper;
    if (upper === 'FROM') isInFrom = before !== 'DISTINCT';
    else if (upper === 'JOIN') isInFrom = before !== 'ARRAY';
    else if (AFTER_FROM.includes(upper)) isInFrom = false;
    const startsStatement = index === 0 && ['UPDATE', 'DESCRIBE', 'SUMMARIZE', 'PIVOT', 'UNPIVOT'].includes(upper);
    if ((isInFrom && ['FROM', 'JOIN', ','].includes(upper)) || startsStatement || ['INTO', 'TABLE'].includes(upper)) {
      places.push(index + 1);
    }
  });
  return places;
}

function sourceAt(sql: string, parts: Part[], start: number): (Source & { to: number }) | undefined {
  let at = start;
  while (parts[at + 1]?.upper === '.' && nameAt(parts[at + 2])) at += 2;
  let name = nameAt(parts[at]);
  if (!name && parts[at]?.kind !== 'group') return undefined;
  // After INTO or TABLE, brackets hold columns and not arguments.
  const takesArguments = !['INTO', 'TABLE'].includes(parts[start - 1].upper);
  if (name && takesArguments && parts[at + 1]?.kind === 'group') at++;
  const aliasAt = parts[at + 1]?.upper === 'AS' ? at + 2 : at + 1;
  if (nameAt(parts[aliasAt]) && !KEYWORDS.includes(parts[aliasAt].upper)) {
    name = nameAt(parts[aliasAt]);
    at = parts[aliasAt + 1]?.kind === 'group' ? aliasAt + 1 : aliasAt;
  }
  return { name, sql: sql.slice(parts[start].from, parts[at].to), to: parts[at].to };
}

function statementTokens(sql: string, position: number): Token[] {
  const tokens = tokensOf(sql);
  const semicolons = tokens.filter(({ upper }) => upper === ';');
  const from = semicolons.filter(({ to }) => to <= position).at(-1)?.to ?? 0;
  const to = semicolons.find(({ to }) => to > position)?.from ?? Infinity;
  return tokens.filter((token) => token.from >= from && token.to <= to);
}

/** `position` is where the name that is being typed starts, with any qualifier. */
export function scopeAt(sql: string, position: number): Scope {
  const scope: Scope = { withItems: [], withTables: [], sources: [], aliases: [], expectsTable: false };
  const holdsCursor = (part: Part) => part.kind === 'group' && part.from < position && position < part.to;
  let group: Part | undefined = nest(statementTokens(sql, position));
  let callee = '';
  while (group?.kind === 'group') {
    const parts: Part[] = group.parts;
    const withClause = parts.some(({ upper }) => upper === 'SELECT') ? clauseOf(group, 'WITH', ['SELECT']) : [];
    for (const item of splitAtCommas(withClause)) {
      const last = item[item.length - 1];
      const name = nameAt(item[item[0].upper === 'RECURSIVE' ? 1 : 0]);
      if (name && last.kind === 'group' && item[0].from < position) scope.withTables.push(name);
      if (last.to <= position) scope.withItems.push(sql.slice(item[0].from, last.to));
    }

    const places: number[] = TAKE_FROM.includes(callee) ? [] : sourcePlaces(group);
    const sources = places.flatMap((place) => {
      const source = sourceAt(sql, parts, place);
      return source && !(parts[place].from <= position && position < source.to) ? [source] : [];
    });
    // A WITH table or a subquery in FROM does not see the tables and aliases of the query around it.
    const inner = parts.findIndex(holdsCursor);
    if (inner < 0 || !(withClause.includes(parts[inner]) || places.includes(inner))) {
      scope.sources.unshift(...sources);
      parts.forEach((part, index) => {
        const name = parts[index - 1]?.upper === 'AS' && !KEYWORDS.includes(part.upper) && nameAt(part);
        if (name && part.from !== position && !sources.some((source) => source.name === name)) scope.aliases.push(name);
      });
    }

    const next = parts.findIndex(({ from }) => from >= position);
    scope.expectsTable = places.includes(next < 0 ? parts.length : next);
    callee = parts[inner - 1]?.upper ?? '';
    group = parts[inner];
  }
  return scope;
}
