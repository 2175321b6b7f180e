// A server's exceptions: in the body of a refusal, or after the rows that it had already sent.

import { failure, type FailureType, messageOf } from '../failures.js';
import type { Bytes, Failure } from '../protocol.js';

/** A failure on its way to the call that it ends. */
export class Fault extends Error {
  constructor(readonly failure: Failure) {
    super(failure.message);
  }

  /** Each file of the package has its own copy of this class. */
  static override [Symbol.hasInstance](thrown: unknown): boolean {
    return thrown instanceof Error && 'failure' in thrown;
  }
}

export const fault = (type: FailureType, message: string) => new Fault(failure(type, message));

/** A HeadraceError comes from another file of the package, and so is known by its name. */
export function failureOf(thrown: unknown, otherwise: FailureType = 'LOGICAL_ERROR'): Failure {
  if (thrown instanceof Fault) return thrown.failure;
  if (!(thrown instanceof Error && thrown.name === 'HeadraceError')) return failure(otherwise, messageOf(thrown));
  const { code, type, message } = thrown as Error & Failure;
  return { code, type, message: message.split(` (${type})`)[0] };
}

/** Servers before version 21 give only the number. */
const OLD_NAMES: Record<number, string | undefined> = {
  46: 'UNKNOWN_FUNCTION',
  47: 'UNKNOWN_IDENTIFIER',
  57: 'TABLE_ALREADY_EXISTS',
  60: 'UNKNOWN_TABLE',
  62: 'SYNTAX_ERROR',
  81: 'UNKNOWN_DATABASE',
  115: 'UNKNOWN_SETTING',
  164: 'READONLY',
  192: 'UNKNOWN_USER',
  193: 'WRONG_PASSWORD',
  241: 'MEMORY_LIMIT_EXCEEDED',
  395: 'FUNCTION_THROW_IF_VALUE_IS_NON_ZERO',
};

const HEAD = /Code: (\d+)(?:\.|, e\.displayText\(\) =) [\w:]*Exception: /;
const ENDING = /(?:, e\.what\(\) = [\w:]+| \(version \d[^\n]*\))(?:"\s*\})?\s*$/;

export function parseException(text: string): Failure | undefined {
  const head = HEAD.exec(text);
  if (!head) return undefined;
  const code = Number(head[1]);
  const whole = text.slice(head.index + head[0].length).replace(ENDING, '');
  const [, message = whole, type] = /^([^]*?)\.? \(([A-Z][A-Z\d_]+)\)\s*$/.exec(whole) ?? [];
  return { code, type: type ?? OLD_NAMES[code] ?? 'UNKNOWN_EXCEPTION', message: message.trim() };
}

/** An exception takes at most 16 KB, so this much of a body is held back until its end shows that none has come. */
export const TAIL_BYTES = 1 << 15;

/**
 * Since version 25.11 an exception is framed by the tag from the response's header, which no data can imitate. Before,
 * it is bare text at the end of the body. A page on another origin may not be shown the header.
 */
export function trailingException(tail: Bytes, tag: string | null, isCut: boolean): Failure | undefined {
  const text = new TextDecoder().decode(tail);
  tag ??= /\n\d+ ([a-z]{16})\r\n__exception__\r\n$/.exec(text)?.[1] ?? null;
  if (tag) {
    const [, framed] = text.split(`\r\n__exception__\r\n${tag}\r\n`);
    if (framed === undefined) return undefined;
    const message = framed.replace(/\n\d+ \w+\r\n__exception__\r\n$/, '');
    return parseException(message) ?? failure('RECEIVED_ERROR_FROM_REMOTE_IO_SERVER', message);
  }
  if (!isCut && !(text.endsWith('\n') && ENDING.test(text))) return undefined;
  const last = [...text.matchAll(new RegExp(HEAD, 'g'))].at(-1);
  if (last) return parseException(text.slice(last.index));
  // Its start lies before the tail.
  const isLong = tail.length === TAIL_BYTES && ENDING.test(text);
  return isLong
    ? failure('RECEIVED_ERROR_FROM_REMOTE_IO_SERVER', `The server failed: …${text.slice(-200).trim()}`)
    : undefined;
}
