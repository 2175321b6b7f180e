// Finds the buffers of each column in the bytes that crate/wasm/src/packing.rs wrote. Nothing is copied.

import type { Bytes, Layout, PackedField } from '../protocol.js';

/** One chunk's part of a column. */
export interface Piece {
  rows: number;
  /** Fixed-width values, the text of strings, or NULL flags. */
  bytes: Bytes;
  /** Of strings, arrays and maps: one more than there are rows. */
  offsets: Uint32Array;
  children: Piece[];
}

const NO_BYTES = new Uint8Array(0);
const NO_OFFSETS = new Uint32Array(0);

class Reader {
  #at = 0;

  constructor(private readonly source: Bytes) {}

  get isAtEnd(): boolean {
    return this.#at >= this.source.length;
  }

  bytes(length: number): Bytes {
    const start = this.#at;
    this.#at += Math.ceil(length / 8) * 8;
    return this.source.subarray(start, start + length);
  }

  words(count: number): Uint32Array {
    const { buffer, byteOffset } = this.bytes(4 * count);
    return new Uint32Array(buffer, byteOffset, count);
  }

  piece(layout: Layout, rows: number): Piece {
    const piece: Piece = { rows, bytes: NO_BYTES, offsets: NO_OFFSETS, children: [] };
    switch (layout.kind) {
      case 'nullable':
        piece.bytes = this.bytes(rows);
        piece.children = [this.piece(layout.inner, rows)];
        break;
      case 'tuple':
        piece.children = layout.fields.map((field) => this.piece(field, rows));
        break;
      case 'array':
      case 'map': {
        piece.offsets = this.words(rows + 1);
        const inner = layout.kind === 'map' ? layout.fields : [layout.inner];
        piece.children = inner.map((field) => this.piece(field, piece.offsets[rows]));
        break;
      }
      case 'date':
      case 'json':
      case 'text':
        piece.offsets = this.words(rows + 1);
        piece.bytes = this.bytes(piece.offsets[rows]);
        break;
      case 'bool':
        piece.bytes = this.bytes(rows);
        break;
      default:
        piece.bytes = this.bytes(rows * layout.width);
    }
    return piece;
  }
}

export function unpack(fields: PackedField[], buffers: Bytes[]): { rows: number; columns: Piece[][] } {
  const columns = fields.map((): Piece[] => []);
  let rows = 0;
  for (const buffer of buffers) {
    for (const reader = new Reader(buffer); !reader.isAtEnd;) {
      const chunkRows = reader.words(2)[0];
      fields.forEach((field, index) => columns[index].push(reader.piece(field.layout, chunkRows)));
      rows += chunkRows;
    }
  }
  return { rows, columns };
}
