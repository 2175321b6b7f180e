// A result, or one block of a streamed one. Its buffers become JavaScript's values only when they are asked for.

import type { Bytes, Output, PackedField, PackedTrace } from '../protocol.js';
import {
  type ColumnValues,
  type DateForm,
  decodeColumn,
  type ExactForms,
  type Forms,
  toArrays,
  toObjects,
} from '../values/decode.js';
import { type Piece, unpack } from '../values/unpack.js';
import { type Trace, unpackTrace } from './trace.js';

export type Row = Record<string, unknown>;

export interface Field {
  name: string;
  /** As SQL writes it: `Nullable(UInt8)`. */
  type: string;
}

export interface Stats {
  rowsRead: number;
  bytesRead: number;
  /** How far the engine's memory rose during the call, in bytes. */
  peakMemory: number;
  elapsedMs: number;
}

function toJson(value: unknown): unknown {
  if (typeof value === 'bigint') return String(value);
  if (typeof value !== 'object' || value === null || value instanceof Date) return value;
  if (Array.isArray(value) || value instanceof Uint8Array) return Array.from(value as unknown[], toJson);
  const key = (name: unknown) => (name instanceof Date ? name.toISOString() : String(name));
  const entries: [unknown, unknown][] = value instanceof Map ? [...value] : Object.entries(value);
  return Object.fromEntries(entries.map(([name, inner]) => [key(name), toJson(inner)]));
}

export class Result<T = Row> {
  readonly schema: Field[];
  readonly rowCount: number;
  readonly stats: Stats;
  /** The rows that the statement inserted, updated or deleted. A server does not tell it of every statement. */
  readonly affectedRows?: number;
  readonly #fields: PackedField[];
  readonly #forms: Forms;
  readonly #pieces: Piece[][];
  readonly #totals?: Bytes;
  readonly #packedTrace?: PackedTrace;
  #trace?: Trace;
  #columns?: ColumnValues[];

  /** @internal */
  constructor(output: Output, startedAt: number, exact: boolean | ExactForms = false, dates?: DateForm) {
    const { rowsRead, bytesRead } = output.progress;
    const { rows, columns } = unpack(output.schema, output.buffers);
    this.schema = output.schema.map(({ name, type }) => ({ name, type }));
    this.rowCount = rows;
    this.stats = { rowsRead, bytesRead, peakMemory: output.peakMemory, elapsedMs: performance.now() - startedAt };
    this.#fields = output.schema;
    this.affectedRows = output.affectedRows;
    this.#forms = { ...(exact === true ? { integers: true, decimals: true, times: true } : exact), dates };
    this.#pieces = columns;
    this.#totals = output.totals;
    this.#packedTrace = output.trace;
  }

  /** As with a database, it keeps Vue's proxy off. */
  get [Symbol.toStringTag](): string {
    return 'Result';
  }

  #decode(pieces: Piece[][]): ColumnValues[] {
    return this.#fields.map((field, index) => decodeColumn(field.layout, pieces[index], this.#forms));
  }

  #values(): ColumnValues[] {
    return (this.#columns ??= this.#decode(this.#pieces));
  }

  #names(): string[] {
    return this.#fields.map((field) => field.name);
  }

  /** An object for each row. */
  rows(): T[] {
    return toObjects(this.#names(), this.#values(), this.rowCount) as T[];
  }

  /** An array for each row, in the order of `schema`. Unlike an object, it keeps columns whose names repeat. */
  arrays(): unknown[][] {
    return toArrays(this.#values(), this.rowCount);
  }

  /** Each column by its name: a typed array where the type allows, else a plain one. */
  columns(): Record<keyof T, ColumnValues> {
    const entries = this.#values().map((values, index) => [this.#fields[index].name, values]);
    return Object.fromEntries(entries) as Record<keyof T, ColumnValues>;
  }

  /** The row of `WITH TOTALS`. */
  get totals(): T | undefined {
    if (!this.#totals) return undefined;
    return toObjects(this.#names(), this.#decode(unpack(this.#fields, [this.#totals]).columns), 1)[0] as T;
  }

  /** What the executor did, if the option `trace` asked for it and the statement was a SELECT. */
  get trace(): Trace | undefined {
    return (this.#trace ??= this.#packedTrace && unpackTrace(this.#packedTrace));
  }

  [Symbol.iterator](): Iterator<T> {
    return this.rows().values();
  }

  /** The rows, with bigints as strings, Maps as objects and bytes as arrays. */
  toJSON(): unknown[] {
    return this.rows().map(toJson);
  }
}
