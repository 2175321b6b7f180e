// Writes JavaScript's values as bytes, each with a tag. crate/wasm/src/input/items.rs reads them.

import { clientError } from '../client/error.js';
import type { Bytes } from '../protocol.js';

export const Tag = {
  missing: 0,
  null: 1,
  false: 2,
  true: 3,
  float: 4,
  integer: 5,
  digits: 6,
  text: 7,
  bytes: 8,
  date: 9,
  array: 10,
  object: 11,
  map: 12,
};

/** Deeper than any type, so a value that reaches it holds itself. */
const MOST_DEPTH = 64;
const SHORT_TEXT = 32;

const utf8 = new TextEncoder();

/** The name of a built-in class. Unlike `instanceof`, it holds for values of another frame or VM context. */
export const classOf = (value: unknown) => Object.prototype.toString.call(value).slice(8, -1);

export function isList(value: unknown): value is ArrayLike<unknown> & Iterable<unknown> {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && 'length' in value);
}

export class ValueWriter {
  #bytes: Bytes;
  #view: DataView;
  #at = 0;

  /** `where` names the value that is being written, for an error. */
  constructor(
    capacity: number,
    private readonly where: () => string,
  ) {
    this.#bytes = new Uint8Array(capacity);
    this.#view = new DataView(this.#bytes.buffer);
  }

  finish(): Bytes {
    return this.#bytes.subarray(0, this.#at);
  }

  /** Writes a tag and makes room for what follows, whose position it returns. */
  #begin(tag: number, size: number): number {
    const start = this.#at + 1;
    if (start + size > this.#bytes.length) {
      const larger = new Uint8Array(Math.max(2 * this.#bytes.length, start + size));
      larger.set(this.#bytes);
      this.#bytes = larger;
      this.#view = new DataView(larger.buffer);
    }
    this.#bytes[start - 1] = tag;
    this.#at = start + size;
    return start;
  }

  #float(tag: number, value: number): void {
    const at = this.#begin(tag, 8);
    this.#view.setFloat64(at, value, true);
  }

  #length(tag: number, length: number, room = 0): number {
    const at = this.#begin(tag, 4 + room);
    this.#view.setUint32(at, length, true);
    return at + 4;
  }

  #text(tag: number, text: string): void {
    const start = this.#length(tag, 0, 3 * text.length);
    const bytes = this.#bytes;
    let length = 0;
    // For a short string, a loop costs less than a call to the encoder.
    if (text.length <= SHORT_TEXT) {
      for (let code; length < text.length && (code = text.charCodeAt(length)) < 128;) bytes[start + length++] = code;
    }
    if (length < text.length) length = utf8.encodeInto(text, bytes.subarray(start)).written;
    this.#view.setUint32(start - 4, length, true);
    this.#at = start + length;
  }

  write(value: unknown, depth = 0): void {
    switch (typeof value) {
      case 'number':
        return this.#float(Tag.float, value);
      case 'string':
        return this.#text(Tag.text, value);
      case 'boolean':
        return void this.#begin(value ? Tag.true : Tag.false, 0);
      case 'undefined':
        return void this.#begin(Tag.missing, 0);
      case 'bigint': {
        if (BigInt.asIntN(64, value) !== value) return this.#text(Tag.digits, String(value));
        const at = this.#begin(Tag.integer, 8);
        return this.#view.setBigInt64(at, value, true);
      }
      default:
        return value === null ? void this.#begin(Tag.null, 0) : this.#object(value, depth + 1);
    }
  }

  #object(value: unknown, depth: number): void {
    if (depth > MOST_DEPTH) throw clientError('TYPE_MISMATCH', `A value is nested too deeply (${this.where()})`);
    const kind = value instanceof Date ? 'Date' : classOf(value);
    if (kind === 'Date') return this.#float(Tag.date, (value as Date).getTime());
    if (kind === 'Uint8Array') {
      const bytes = value as Uint8Array;
      const at = this.#length(Tag.bytes, bytes.length, bytes.length);
      return this.#bytes.set(bytes, at);
    }
    if (isList(value)) {
      this.#length(Tag.array, value.length);
      for (const element of value) this.write(element, depth);
      return;
    }
    if (kind !== 'Map' && kind !== 'Object') {
      throw clientError('TYPE_MISMATCH', `SQL has no type for a ${kind} (${this.where()})`);
    }
    const entries = kind === 'Map' ? [...(value as Map<unknown, unknown>)] : definedEntries(value as object);
    this.#length(kind === 'Map' ? Tag.map : Tag.object, entries.length);
    for (const entry of entries) for (const half of entry) this.write(half, depth);
  }
}

export function definedEntries(object: object): [string, unknown][] {
  return Object.entries(object).filter((entry) => entry[1] !== undefined);
}

export function encodeValue(value: unknown, where: string): Bytes {
  const writer = new ValueWriter(32, () => where);
  writer.write(value);
  return writer.finish();
}
