// The one error class.

import { failure, type FailureType } from '../failures.js';
import type { Failure } from '../protocol.js';

/** A place in the SQL text. `offset` indexes the string; `line` and `column` start at 1. */
export interface Position {
  offset: number;
  length: number;
  line: number;
  column: number;
}

/** The most of a long line that is shown on each side of the caret. */
const CONTEXT = 60;

/** Hides the credentials and the query string of each URL, and keeps the text's length. */
function withoutSecrets(text: string): string {
  const hidden = (secret = '') => '*'.repeat(secret.length);
  const url = /(https?:\/\/)(?:([^\s'/]*)@)?([^\s'?]*)(?:\?([^\s']*[^\s':,.)]))?/gi;
  return text.replace(url, (_, scheme: string, user: string | undefined, path: string, query?: string) =>
    [scheme, user !== undefined && `${hidden(user)}@`, path, query && `?${hidden(query)}`].filter(Boolean).join(''),
  );
}

function locate(sql: string, [start, end]: [number, number]): Position {
  const lines = sql.slice(0, start).split('\n');
  return { offset: start, length: end - start, line: lines.length, column: lines[lines.length - 1].length + 1 };
}

function excerpt(sql: string, { length, line, column }: Position): string {
  const from = Math.max(0, column - 1 - CONTEXT);
  const whole = sql.split('\n')[line - 1];
  const text = whole.slice(from, column + CONTEXT).replace(/\s/g, ' ');
  const indent = column - 1 - from;
  const carets = '^'.repeat(Math.max(1, Math.min(length, text.length - indent)));
  return `\nat line ${line}, column ${column}:\n  ${text}\n  ${' '.repeat(indent)}${carets}`;
}

export class HeadraceError extends Error {
  override readonly name = 'HeadraceError';
  /** ClickHouse's number for the error, such as 47. */
  readonly code: number;
  /** ClickHouse's name for the error, such as `UNKNOWN_IDENTIFIER`. */
  readonly type: string;
  readonly position?: Position;

  /** @internal */
  constructor({ code, type, message, span }: Failure, sql?: string) {
    const position = sql && span ? locate(sql, span) : undefined;
    super(`${withoutSecrets(message)} (${type})${sql && position ? excerpt(withoutSecrets(sql), position) : ''}`);
    this.code = code;
    this.type = type;
    this.position = position;
  }
}

export function clientError(type: FailureType, message: string): HeadraceError {
  return new HeadraceError(failure(type, message));
}
