// Turns the pieces of a column into JavaScript's values. The whole column takes the plain form, or the exact one.

import type { Layout } from '../protocol.js';
import { joined } from './bytes.js';
import { bigIntegers, type BigInts, decimals, floats, type Numbers, plainIntegers, times } from './numbers.js';
import type { Piece } from './unpack.js';

export type ColumnValues = Numbers | BigInts | unknown[];

export interface ExactForms {
  /** Integers of 64 bits and more as bigints. */
  integers?: boolean;
  /** Decimals as strings. */
  decimals?: boolean;
  /** DateTime and DateTime64 as ISO strings. */
  times?: boolean;
}

export type DateForm = 'string' | 'Date';

export interface Forms extends ExactForms {
  dates?: DateForm;
}

const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

const lossyUtf8 = new TextDecoder();

const rowsIn = (pieces: Piece[]) => pieces.reduce((sum, piece) => sum + piece.rows, 0);

/** Always a copy, so that a typed array has a buffer of its own, to transfer or to change. */
const joinedBytes = (pieces: Piece[]) => joined(pieces.map((piece) => piece.bytes));

/** Makes a value of each row's range. `rangesOf` also gets the number of elements in the pieces before. */
function mapRanges<T>(pieces: Piece[], rangesOf: (piece: Piece, before: number) => (start: number, end: number) => T) {
  const values = new Array<T>(rowsIn(pieces));
  let [at, before] = [0, 0];
  for (const piece of pieces) {
    const [valueOf, offsets] = [rangesOf(piece, before), piece.offsets];
    for (let row = 0; row < piece.rows; row++) values[at++] = valueOf(offsets[row], offsets[row + 1]);
    before += offsets[piece.rows];
  }
  return values;
}

function strings(pieces: Piece[]): string[] | undefined {
  try {
    return mapRanges(pieces, ({ bytes }) => {
      // One call decodes the whole piece. If it is ASCII, the offsets of bytes are those of characters.
      const text = utf8.decode(bytes);
      if (text.length === bytes.length) return (start, end) => text.slice(start, end);
      let at = 0;
      return (start, end) => {
        const from = at;
        if ((bytes[start] & 0xc0) === 0x80) throw new TypeError('A character spans two rows');
        for (let index = start; index < end; index++) {
          const byte = bytes[index];
          if ((byte & 0xc0) !== 0x80) at += byte >= 0xf0 ? 2 : 1;
        }
        return text.slice(from, at);
      };
    });
  } catch (thrown) {
    if (thrown instanceof TypeError) return undefined;
    throw thrown;
  }
}

export function decodeColumn(layout: Layout, pieces: Piece[], exact: Forms): ColumnValues {
  const child = (inner: Layout, index: number) => {
    const innerPieces = pieces.map((piece) => piece.children[index]);
    return decodeColumn(inner, innerPieces, exact);
  };
  const plainArray = (values: ColumnValues): unknown[] => (Array.isArray(values) ? values : [...values]);
  switch (layout.kind) {
    case 'bool':
      return Array.from(joinedBytes(pieces), Boolean);
    case 'float':
      return floats(joinedBytes(pieces), layout.width);
    case 'integer': {
      const [bytes, { width, signed }] = [joinedBytes(pieces), layout];
      const plain = exact.integers && width >= 8 ? undefined : plainIntegers(bytes, width, signed);
      return plain ?? bigIntegers(bytes, width, signed);
    }
    case 'decimal':
      return decimals(joinedBytes(pieces), layout.width, layout.scale, !!exact.decimals);
    case 'time':
      return times(joinedBytes(pieces), layout.width, layout.scale, !!exact.times);
    case 'date':
      return exact.dates === 'Date' ? strings(pieces)!.map((day) => new Date(day)) : strings(pieces)!;
    case 'text':
      return strings(pieces) ?? byteStrings(pieces);
    case 'json':
      return byteStrings(pieces).map((bytes) => parseJson(lossyUtf8.decode(bytes), exact));
    case 'nullable': {
      const [nulls, values] = [joinedBytes(pieces), plainArray(child(layout.inner, 0))];
      for (let row = 0; row < nulls.length; row++) if (nulls[row]) values[row] = null;
      return values;
    }
    case 'array': {
      const elements = plainArray(child(layout.inner, 0));
      return mapRanges(pieces, (_, before) => (start, end) => elements.slice(before + start, before + end));
    }
    case 'map': {
      const [keys, values] = layout.fields.map(child);
      return mapRanges(pieces, (_, before) => (start, end) => {
        const map = new Map<unknown, unknown>();
        // Of keys that repeat, SQL's map[key] finds the first.
        for (let at = before + start; at < before + end; at++) if (!map.has(keys[at])) map.set(keys[at], values[at]);
        return map;
      });
    }
    case 'tuple': {
      const fields = layout.fields.map(child);
      return layout.names ? toObjects(layout.names, fields, rowsIn(pieces)) : toArrays(fields, rowsIn(pieces));
    }
  }
}

/** What JSON cannot say is a string of a zero, a letter and its text: see `Style::JavaScript` in the engine. */
function parseJson(text: string, exact: ExactForms): unknown {
  function revive(_: string, value: unknown): unknown {
    if (typeof value !== 'string' || value[0] !== '\0') return value;
    const [letter, rest] = [value[1], value.slice(2)];
    if (letter === 'd') return exact.times ? new Date(+rest).toISOString() : new Date(+rest);
    return letter === 'n' ? BigInt(rest) : letter === 'f' ? +rest : rest;
  }
  return JSON.parse(text, text.includes('\\u0000') ? revive : undefined);
}

function byteStrings(pieces: Piece[]): Uint8Array[] {
  return mapRanges(pieces, (piece) => (start, end) => piece.bytes.slice(start, end));
}

export function toArrays(columns: ColumnValues[], rows: number): unknown[][] {
  return Array.from({ length: rows }, (_, row) => columns.map((column) => column[row]));
}

export function toObjects(names: string[], columns: ColumnValues[], rows: number): Record<string, unknown>[] {
  // Copies of one template share a shape, and have `__proto__` as a property of their own if a column is named so.
  const template: Record<string, unknown> = Object.fromEntries(names.map((name) => [name, null]));
  const objects = new Array<Record<string, unknown>>(rows);
  for (let row = 0; row < rows; row++) {
    const object = { ...template };
    for (let index = 0; index < names.length; index++) object[names[index]] = columns[index][row];
    objects[row] = object;
  }
  return objects;
}
