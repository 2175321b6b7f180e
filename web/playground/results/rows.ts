// A result's blocks as one table. A block is decoded when one of its rows is first looked at.

import type { Field, Result } from 'headrace';

import { type Writer, writerFor } from './cell-text.js';
import { type Kind, kindOf, parseType } from './types.js';

export interface Column extends Field {
  index: number;
  /** Its name, with a number if an earlier column has the same. */
  label: string;
  kind: Kind;
  write: Writer;
}

interface Block {
  firstRow: number;
  result: Result;
  values?: ArrayLike<unknown>[];
}

export class Rows {
  readonly schema: Column[];
  count = 0;
  /** The row of WITH TOTALS. */
  totals?: unknown[];
  readonly #blocks: Block[] = [];

  /** `zone` is that of times whose type names none. */
  constructor(
    blocks: Result[],
    readonly zone: string,
  ) {
    const uses = new Map<string, number>();
    this.schema = blocks[0].schema.map((field, index) => {
      const use = (uses.get(field.name) ?? 0) + 1;
      uses.set(field.name, use);
      const label = use > 1 ? `${field.name} (${use})` : field.name;
      return { ...field, index, label, kind: kindOf(parseType(field.type)), write: writerFor(field.type, zone) };
    });
    blocks.forEach((block) => this.#add(block));
  }

  #add(result: Result): void {
    const { totals, rowCount } = result;
    if (totals) this.totals = this.schema.map(({ name }) => totals[name]);
    if (rowCount > 0) this.#blocks.push({ firstRow: this.count, result });
    this.count += rowCount;
  }

  value(row: number, column: number): unknown {
    let [low, high] = [0, this.#blocks.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.#blocks[middle].firstRow <= row) low = middle;
      else high = middle - 1;
    }
    const block = this.#blocks[low];
    return (block.values ??= this.#decode(block.result))[column][row - block.firstRow];
  }

  text(row: number, column: number): string {
    return this.schema[column].write(this.value(row, column));
  }

  #decode(result: Result): ArrayLike<unknown>[] {
    const byName = result.columns();
    if (Object.keys(byName).length === this.schema.length) return this.schema.map(({ name }) => byName[name]);
    // Some names repeat.
    const arrays = result.arrays();
    return this.schema.map(({ index }) => arrays.map((row) => row[index]));
  }
}
