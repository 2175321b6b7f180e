// Encodes the data of `insert`, column by column, in batches that the engine takes one at a time.

import { clientError } from '../client/error.js';
import type { Bytes, EncodedColumn, EncodedRows } from '../protocol.js';
import { classOf, isList, ValueWriter } from './encode.js';
import { commonType, NoCommonType } from './infer.js';

/** An object for each row, or an array for each column. */
export type InsertData = readonly object[] | Record<string, ArrayLike<unknown>>;

const BATCH_ROWS = 16_384;

const TYPED_ARRAYS: Record<string, string | undefined> = {
  Int8Array: 'Int8',
  Int16Array: 'Int16',
  Int32Array: 'Int32',
  BigInt64Array: 'Int64',
  Uint8Array: 'UInt8',
  Uint8ClampedArray: 'UInt8',
  Uint16Array: 'UInt16',
  Uint32Array: 'UInt32',
  BigUint64Array: 'UInt64',
  Float32Array: 'Float32',
  Float64Array: 'Float64',
};

function columnsOfRows(rows: readonly unknown[]): [string, unknown[]][] {
  const columns = new Map<string, unknown[]>();
  // Most rows have the keys of the row before, in the same order, which saves looking their columns up.
  const [lastNames, lastColumns]: [string[], unknown[][]] = [[], []];
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index];
    if (typeof row !== 'object' || row === null || isList(row) || row instanceof Map) {
      throw clientError('BAD_ARGUMENTS', `Each row must be a plain object, and row ${index + 1} is not`);
    }
    let position = 0;
    for (const name in row) {
      // Engines make this form of the test free inside such a loop.
      if (!Object.prototype.hasOwnProperty.call(row, name)) continue;
      if (lastNames[position] !== name) {
        const column = columns.get(name) ?? new Array<unknown>(rows.length).fill(undefined);
        columns.set(name, column);
        [lastNames[position], lastColumns[position]] = [name, column];
      }
      lastColumns[position++][index] = (row as Record<string, unknown>)[name];
    }
  }
  return [...columns];
}

/** What `typeof` says of every value, if all are numbers, strings or booleans. */
function soleKind(values: ArrayLike<unknown>): string | undefined {
  // Only a comparison of `typeof` with a literal is free.
  let row = 0;
  if (typeof values[0] === 'number') while (typeof values[row] === 'number') row++;
  else if (typeof values[0] === 'string') while (typeof values[row] === 'string') row++;
  else while (typeof values[row] === 'boolean') row++;
  return row > 0 && row === values.length ? typeof values[0] : undefined;
}

/** Plain numbers need no tags. */
function encodeNumbers(name: string, values: ArrayLike<number>): EncodedColumn {
  const numbers = new Float64Array(values.length);
  let areWhole = true;
  for (let row = 0; row < values.length; row++) {
    numbers[row] = values[row];
    areWhole &&= Number.isSafeInteger(values[row]);
  }
  return { ...encodeColumn(name, numbers), type: areWhole ? 'Int64' : 'Float64' };
}

function batchesOf<T>(rows: number, batch: (start: number, end: number) => T): T[] {
  const length = Math.ceil(rows / BATCH_ROWS);
  return Array.from({ length }, (_, index) => batch(index * BATCH_ROWS, Math.min(rows, (index + 1) * BATCH_ROWS)));
}

function encodeColumn(name: string, values: ArrayLike<unknown>): EncodedColumn {
  const type = TYPED_ARRAYS[classOf(values)];
  if (type) {
    const { buffer, byteOffset, BYTES_PER_ELEMENT: width } = values as Int32Array;
    const copy = (start: number, end: number) =>
      new Uint8Array(buffer, byteOffset + start * width, (end - start) * width).slice();
    return { name, type, encoding: type, batches: batchesOf(values.length, copy) };
  }
  const kind = soleKind(values);
  if (kind === 'number') return encodeNumbers(name, values as ArrayLike<number>);
  const batches = batchesOf(values.length, (start, end): Bytes => {
    let row = start;
    const writer = new ValueWriter(9 * (end - start), () => `row ${row + 1}, column ${name}`);
    for (; row < end; row++) writer.write(values[row]);
    return writer.finish();
  });
  const column = { name, encoding: 'Tagged', batches };
  if (values.length === 0) return { ...column, problem: 'it has no values' };
  try {
    const telling = kind === 'string' || kind === 'boolean' ? [values[0]] : Array.from(values);
    return { ...column, type: commonType(telling, 'String') };
  } catch (thrown) {
    // It matters only if the table turns out not to exist.
    if (thrown instanceof NoCommonType) return { ...column, problem: thrown.message };
    throw thrown;
  }
}

export function encodeRows(data: InsertData): EncodedRows {
  if (!Array.isArray(data) && classOf(data) !== 'Object') {
    throw clientError('BAD_ARGUMENTS', 'insert() takes an array of objects, or an object of arrays');
  }
  const columns = Array.isArray(data)
    ? columnsOfRows(data)
    : Object.entries(data as Record<string, ArrayLike<unknown>>);
  for (const [name, values] of columns) {
    if (!isList(values)) {
      throw clientError('BAD_ARGUMENTS', `Column ${name} must be an array. For one row, pass [row]`);
    }
    const [firstName, first] = columns[0];
    if (values.length !== first.length) {
      const lengths = `${firstName} has ${first.length} values and ${name} has ${values.length}`;
      throw clientError('SIZES_OF_COLUMNS_DOESNT_MATCH', `The columns differ in length: ${lengths}`);
    }
  }
  const rows = Array.isArray(data) ? data.length : (columns[0]?.[1].length ?? 0);
  if (rows > 0 && columns.length === 0) throw clientError('BAD_ARGUMENTS', 'The rows have no properties');
  return {
    columns: columns.map(([name, values]) => encodeColumn(name, values)),
    batchRows: batchesOf(rows, (start, end) => end - start),
  };
}
