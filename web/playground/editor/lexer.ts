// Cuts SQL into tokens where the engine does, so that colours, statements and completion agree with what will run.

import { StringStream } from '@codemirror/language';

export type TokenKind = 'word' | 'quotedName' | 'string' | 'number' | 'comment' | 'data' | 'mark';

export interface Span {
  from: number;
  to: number;
}

export interface Token extends Span {
  kind: TokenKind;
  text: string;
  /** A word in capitals, or a mark, to compare with SQL's syntax. Other tokens have none. */
  upper: string;
}

/** A token that may go on in the next line. */
interface OpenToken {
  kind: 'quotedName' | 'string' | 'comment';
  closer: string;
  hasEscapes: boolean;
  /** Block comments nest. */
  depth: number;
}

export interface LexerState {
  isStandard: boolean;
  open?: OpenToken;
  /** The statement's tokens so far, without comments. */
  count: number;
  previous: string;
  isPreviousOnLine: boolean;
  /** How far an INSERT has come. All that follows the name of its format is data, to the end of the script. */
  insert?: 'head' | 'data';
  setsDialect: boolean;
}

const CLOSERS: Record<string, string | undefined> = { "'": "'", '"': '"', '`': '`', '‘': '’', '“': '”' };

export function startState(isStandard: boolean): LexerState {
  return { isStandard, count: 0, previous: '', isPreviousOnLine: false, setsDialect: false };
}

function readOpenToken(stream: StringStream, state: LexerState, open: OpenToken): TokenKind {
  const { kind, closer, hasEscapes } = open;
  let { depth } = open;
  while (depth > 0 && !stream.eol()) {
    if (kind === 'comment' && stream.match('/*')) depth++;
    else if (`'"\``.includes(closer) && stream.match(closer + closer)) continue;
    else if (stream.match(closer)) depth--;
    else if (stream.next() === '\\' && hasEscapes) stream.next();
  }
  state.open = depth > 0 ? { ...open, depth } : undefined;
  return kind;
}

function opening(stream: StringStream, isStandard: boolean): Omit<OpenToken, 'depth'> | undefined {
  if (stream.match('/*')) return { kind: 'comment', closer: '*/', hasEscapes: false };
  if (stream.match(/^e'/i)) return { kind: 'string', closer: "'", hasEscapes: true };
  if (stream.match(/^\$(?:[a-z_]\w*)?\$/i)) return { kind: 'string', closer: stream.current(), hasEscapes: false };
  const quote = stream.peek() ?? '';
  const closer = CLOSERS[quote];
  if (!closer) return undefined;
  stream.next();
  const hasEscapes = quote === '`' || (!isStandard && quote === closer);
  return { kind: "'‘".includes(quote) ? 'string' : 'quotedName', closer, hasEscapes };
}

function readKind(stream: StringStream, state: LexerState): TokenKind {
  if (state.open) return readOpenToken(stream, state, state.open);
  // After an operand on the same line, the standard dialect has `//` and `#` as operators.
  const expectsOperator = state.isStandard && state.isPreviousOnLine && state.previous !== ',';
  const isData = state.insert === 'data';
  if (isData || stream.match('--') || (!expectsOperator && stream.match(/^(\/\/|#[ !])/))) {
    stream.skipToEnd();
    return isData ? 'data' : 'comment';
  }
  const open = opening(stream, state.isStandard);
  if (open) return readOpenToken(stream, state, { ...open, depth: 1 });
  if (stream.match(/^\d\w*(\.\d*)?(e[+-]?\d+)?/i)) return 'number';
  if (stream.match(/^[\p{L}_][\p{L}\p{N}_$]*/u)) return 'word';
  if (!stream.match('//')) stream.next();
  return 'mark';
}

/** Notes what the token means for those after it. */
function advance(state: LexerState, upper: string, kind: TokenKind): void {
  const { count, previous, insert } = state;
  if (upper === ';') {
    Object.assign(state, startState(state.isStandard), { insert: undefined });
    return;
  }
  if (count === 0 && upper === 'INSERT') state.insert = 'head';
  else if (upper === 'SELECT' || upper === 'VALUES') state.insert = undefined;
  else if (insert === 'head' && count > 3 && previous === 'FORMAT' && kind === 'word') state.insert = 'data';

  if (count === 1 && previous === 'SET' && upper === 'DIALECT') state.setsDialect = true;
  else if (state.setsDialect && count === 3) state.isStandard = !upper.includes('CLICKHOUSE');

  Object.assign(state, { count: count + 1, previous: upper, isPreviousOnLine: true });
}

/** Reads the next token of a line, or its next spaces. */
export function readToken(stream: StringStream, state: LexerState): TokenKind | undefined {
  if (stream.sol()) state.isPreviousOnLine = false;
  if (!state.open && stream.eatSpace()) return undefined;
  const kind = readKind(stream, state);
  if (kind !== 'comment' && kind !== 'data' && !state.open) advance(state, stream.current().toUpperCase(), kind);
  return kind;
}

/** All but the comments. */
export function tokenize(sql: string, isStandard: boolean): Token[] {
  const state = startState(isStandard);
  const tokens: Token[] = [];
  let lineStart = 0;
  for (const line of sql.split('\n')) {
    for (const stream = new StringStream(line, 4, 4); !stream.eol(); stream.start = stream.pos) {
      const isContinued = state.open !== undefined;
      const kind = readToken(stream, state);
      if (!kind || kind === 'comment') continue;
      const from = (isContinued ? tokens.pop()?.from : undefined) ?? lineStart + stream.start;
      const to = lineStart + stream.pos;
      const text = sql.slice(from, to);
      tokens.push({ kind, from, to, text, upper: kind === 'word' ? text.toUpperCase() : kind === 'mark' ? text : '' });
    }
    lineStart += line.length + 1;
  }
  return tokens;
}

/** The name that a word or a quoted name stands for. */
export function nameOf({ kind, text }: Token): string {
  if (kind === 'word') return text;
  const inner = text.slice(1, -1).replaceAll(text[0] + text[0], text[0]);
  return text[0] === '`' ? inner.replace(/\\(.)/g, '$1') : inner;
}
