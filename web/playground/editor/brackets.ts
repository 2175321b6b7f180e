// A statement's tokens, nested by their brackets. It reads unfinished SQL, which the engine's parser would refuse.

import { nameOf, type Span, type Token } from './lexer.js';

export interface Group extends Span {
  kind: 'group';
  upper: '';
  parts: Part[];
}

export type Part = Token | Group;

/** A bracket that is never closed reaches to infinity. */
export function nest(tokens: Token[]): Group {
  const groupFrom = (from: number): Group => ({ kind: 'group', upper: '', from, to: Infinity, parts: [] });
  const open = [groupFrom(-1)];
  for (const token of tokens) {
    const innermost = open[open.length - 1];
    if (token.upper === '(' || token.upper === '[') {
      open.push(groupFrom(token.from));
      innermost.parts.push(open[open.length - 1]);
    } else if ((token.upper === ')' || token.upper === ']') && open.length > 1) {
      innermost.to = token.to;
      open.pop();
    } else {
      innermost.parts.push(token);
    }
  }
  return open[0];
}

export const nameAt = (part?: Part): string | undefined =>
  part?.kind === 'word' || part?.kind === 'quotedName' ? nameOf(part) : undefined;

export function splitAtCommas(parts: Part[]): Part[][] {
  const items: Part[][] = [[]];
  for (const part of parts) {
    if (part.upper === ',') items.push([]);
    else items[items.length - 1].push(part);
  }
  return items.filter((item) => item.length > 0);
}

/** The parts between a keyword and the next of some others. */
export function clauseOf({ parts }: Group, keyword: string, enders: string[]): Part[] {
  const start = parts.findIndex(({ upper }) => upper === keyword);
  const end = parts.findIndex(({ upper }, index) => index > start && enders.includes(upper));
  return start < 0 ? [] : parts.slice(start + 1, end < 0 ? undefined : end);
}
