// Repacks blocks of the Native format as the engine packs its chunks, so that one decoder gives the values of both.

import type { Bytes, Layout, PackedField } from '../protocol.js';
import { joined } from '../values/bytes.js';
import { fault } from './exceptions.js';
import { scalarText } from './scalar-text.js';
import { childrenOf, contains, parseType, type Type } from './types.js';

export interface Block {
  schema: PackedField[];
  packed: Bytes;
}

/** Values of one width, or strings. */
type Scalars = { bytes: Bytes; width: number } | { bytes: Bytes; offsets: Uint32Array<ArrayBuffer> };

/** The input ends inside the block. */
class Unfinished extends Error {}

const NO_ROW = -1;
const [encoder, decoder] = [new TextEncoder(), new TextDecoder('utf-8', { ignoreBOM: true })];

const isSelfDescribing = (type: Type) => contains(type, (part) => part.kind === 'json' || part.kind === 'dynamic');

/** The answer has JSON, Dynamic or Variant values. The query must be sent again, with those columns as JSON text. */
export class NeedsJsonText extends Error {}

/** The fields that must be selected so. */
export const needsJsonText = (field: PackedField) => field.layout.kind === 'json';

/** Marks what `JSON.parse` would change or the decoder misread: see `parseJson` in values/decode.ts. */
const marked = (json: string) =>
  json.replace(/"(?:[^"\\]|\\.)*"(:?)|[-\d][\d.e+-]*/g, (token, colon?: string) => {
    if (token.startsWith('"\\u0000') && !colon) return `"\\u0000s${token.slice(1)}`;
    return /^-?\d+$/.test(token) && !Number.isSafeInteger(+token) ? `"\\u0000n${token}"` : token;
  });

function layoutOf(type: Type): Layout {
  if (isSelfDescribing(type)) return { kind: 'json' };
  switch (type.kind) {
    case 'bfloat':
      return { kind: 'float', width: 4 };
    case 'dictionary':
      return layoutOf(type.inner);
    case 'nullable':
    case 'array':
      return { kind: type.kind, inner: layoutOf(type.inner) };
    case 'map':
    case 'tuple':
      return { ...type, fields: type.fields.map(layoutOf) };
    case 'bool':
    case 'date':
      return { kind: type.kind };
    case 'integer':
    case 'float':
    case 'decimal':
    case 'time':
      return type as Layout;
    default:
      return { kind: 'text' };
  }
}

export const packedField = (name: string, type: string): PackedField => ({
  name,
  type,
  layout: layoutOf(parseType(type)),
});

function strings(values: Uint8Array[]): Scalars {
  const offsets = new Uint32Array(values.length + 1);
  values.forEach((value, row) => (offsets[row + 1] = offsets[row] + value.length));
  return { bytes: joined(values), offsets };
}

/** `NO_ROW` gives zero or an empty string. */
function taken(scalars: Scalars, rows: number[]): Scalars {
  if ('offsets' in scalars) {
    const { bytes, offsets } = scalars;
    return strings(
      rows.map((row) => (row === NO_ROW ? bytes.subarray(0, 0) : bytes.subarray(offsets[row], offsets[row + 1]))),
    );
  }
  const { width } = scalars;
  const bytes = new Uint8Array(rows.length * width);
  rows.forEach((row, to) => {
    if (row !== NO_ROW)
      for (let byte = 0; byte < width; byte++) bytes[to * width + byte] = scalars.bytes[row * width + byte];
  });
  return { bytes, width };
}

const dictionariesIn = (type: Type): number =>
  childrenOf(type).reduce((sum, child) => sum + dictionariesIn(child), Number(type.kind === 'dictionary'));

class BlockReader {
  at = 0;
  readonly #parts: Uint8Array[] = [];

  constructor(
    private readonly input: Bytes,
    private readonly fields?: PackedField[],
  ) {}

  #skip(length: number): number {
    if (this.at + length > this.input.length) throw new Unfinished();
    return (this.at += length) - length;
  }

  #bytes(length: number): Bytes {
    return this.input.subarray(this.#skip(length), this.at);
  }

  #length(): number {
    for (let [length, factor] = [0, 1]; ; factor *= 128) {
      const byte = this.input[this.#skip(1)];
      length += (byte & 127) * factor;
      if (byte < 128) return length;
    }
  }

  #numbers(count: number, width: number): number[] {
    const bytes = this.#bytes(count * width);
    return Array.from({ length: count }, (_, row) => {
      let number = 0;
      for (let byte = width - 1; byte >= 0; byte--) number = number * 256 + bytes[row * width + byte];
      return number;
    });
  }

  #emit({ buffer, byteOffset, byteLength }: ArrayBufferView): void {
    this.#parts.push(new Uint8Array(buffer, byteOffset, byteLength), new Uint8Array(-byteLength & 7));
  }

  #emitScalars(scalars: Scalars): void {
    if ('offsets' in scalars) this.#emit(scalars.offsets);
    this.#emit(scalars.bytes);
  }

  #strings(rows: number): Scalars {
    // Each takes a byte at least, which bounds what a broken count can allocate.
    this.at = this.#skip(rows);
    const [starts, offsets] = [new Uint32Array(rows), new Uint32Array(rows + 1)];
    for (let row = 0; row < rows; row++) {
      const length = this.#length();
      starts[row] = this.#skip(length);
      offsets[row + 1] = offsets[row] + length;
    }
    const [{ input }, bytes] = [this, new Uint8Array(offsets[rows])];
    for (let row = 0; row < rows; row++) {
      for (let from = starts[row], to = offsets[row]; to < offsets[row + 1];) bytes[to++] = input[from++];
    }
    return { bytes, offsets };
  }

  #scalars(type: Type, rows: number): Scalars {
    if (type.kind === 'string') return this.#strings(rows);
    if (type.kind === 'bfloat')
      return { bytes: new Uint8Array(Uint32Array.from(this.#numbers(rows, 2), (half) => half << 16).buffer), width: 4 };
    const [width, textAt] = scalarText(type) ?? ['width' in type ? type.width : 1];
    const bytes = this.#bytes(rows * width);
    if (type.kind === 'fixedString') {
      return { bytes, offsets: Uint32Array.from({ length: rows + 1 }, (_, row) => row * width) };
    }
    if (!textAt) return { bytes, width };
    const view = new DataView(bytes.buffer, bytes.byteOffset);
    return strings(Array.from({ length: rows }, (_, row) => encoder.encode(textAt(view, row * width))));
  }

  #dictionary(type: Type, rows: number): void {
    const [flags, size] = rows > 0 ? this.#numbers(2, 8) : [0, 0];
    const entries = this.#scalars(type.kind === 'nullable' ? type.inner : type, size);
    this.#skip(rows > 0 ? 8 : 0);
    const codes = this.#numbers(rows, 1 << (flags & 3));
    if (type.kind === 'nullable') this.#emit(Uint8Array.from(codes, (code) => Number(code === 0)));
    this.#emitScalars(taken(entries, codes));
  }

  #column(type: Type, rows: number): void {
    switch (type.kind) {
      case 'dictionary':
        return this.#dictionary(type.inner, rows);
      case 'nullable': {
        const nulls = this.#bytes(rows);
        this.#emit(nulls);
        if (type.inner.kind === 'tuple') return this.#column(type.inner, rows);
        // What lies under a NULL is arbitrary, and must not decide between the plain and the exact form.
        const values = this.#scalars(type.inner, rows);
        const kept = () => Array.from(nulls, (isNull, row) => (isNull ? NO_ROW : row));
        return this.#emitScalars(nulls.some(Boolean) ? taken(values, kept()) : values);
      }
      case 'array':
      case 'map': {
        const offsets = new Uint32Array([0].concat(this.#numbers(rows, 8)));
        this.#emit(offsets);
        return childrenOf(type).forEach((child) => this.#column(child, offsets[rows]));
      }
      case 'tuple':
        if (type.fields.length === 0) this.#skip(rows);
        return type.fields.forEach((field) => this.#column(field, rows));
      default:
        return this.#emitScalars(this.#scalars(type, rows));
    }
  }

  block(): Block {
    const [width, rows] = [this.#length(), this.#length()];
    const schema: PackedField[] = [];
    this.#emit(Uint32Array.of(rows, 0));
    while (schema.length < width) {
      const [name, text] = [0, 1].map(() => decoder.decode(this.#bytes(this.#length())));
      const [type, field] = [parseType(text), this.fields?.[schema.length]];
      if (isSelfDescribing(type)) throw new NeedsJsonText();
      if (field && needsJsonText(field)) {
        const texts = Array.from({ length: rows }, () => decoder.decode(this.#bytes(this.#length())));
        this.#emitScalars(strings(texts.map((json) => encoder.encode(marked(json)))));
        schema.push(field);
        continue;
      }
      if (contains(type, (part) => part.kind === 'unknown')) {
        throw fault(
          'NOT_IMPLEMENTED',
          `The type ${text} of the column ${name} is not implemented. Select toString of it`,
        );
      }
      // Each has a version number before the column's data.
      this.#skip(rows > 0 ? 8 * dictionariesIn(type) : 0);
      this.#column(type, rows);
      schema.push({ name, type: text, layout: layoutOf(type) });
    }
    return { schema, packed: rows > 0 ? joined(this.#parts) : new Uint8Array() };
  }
}

/** `fields` are those of the query itself, if it was sent with some columns as JSON text. */
export async function* blocksOf(
  pieces: AsyncGenerator<Bytes, void>,
  fields?: PackedField[],
): AsyncGenerator<Block, void> {
  let input = new Uint8Array();
  for (let isAtEnd = false; !isAtEnd;) {
    // An unfinished block doubles before it is tried again.
    const gathered = [input];
    for (let length = 0; length <= input.length && !isAtEnd;) {
      const { value } = await pieces.next();
      if (value) length += gathered[gathered.push(value) - 1].length;
      else isAtEnd = true;
    }
    input = joined(gathered);
    try {
      while (input.length > 0) {
        const reader = new BlockReader(input, fields);
        yield reader.block();
        input = input.subarray(reader.at);
      }
    } catch (thrown) {
      if (!(thrown instanceof Unfinished)) throw thrown;
      if (isAtEnd)
        throw fault('CANNOT_READ_ALL_DATA', "The server's answer is cut short, or is not in the Native format");
    }
  }
}
