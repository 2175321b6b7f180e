// Reads back what encode.ts and rows.ts wrote, for a server, which takes text. Objects become Maps.

import type { Bytes } from '../protocol.js';
import { Tag } from './encode.js';

const utf8 = new TextDecoder('utf-8', { ignoreBOM: true });

const TYPED_ARRAYS = {
  Int8: Int8Array,
  Int16: Int16Array,
  Int32: Int32Array,
  Int64: BigInt64Array,
  UInt8: Uint8Array,
  UInt16: Uint16Array,
  UInt32: Uint32Array,
  UInt64: BigUint64Array,
  Float32: Float32Array,
  Float64: Float64Array,
};

export function readTagged(bytes: Bytes): unknown[] {
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  let at = 0;
  const skip = (size: number) => (at += size) - size;
  const length = () => view.getUint32(skip(4), true);
  const sized = () => bytes.subarray(skip(length()), at);
  function read(): unknown {
    const tag = bytes[at++];
    switch (tag) {
      case Tag.missing:
        return undefined;
      case Tag.null:
        return null;
      case Tag.false:
      case Tag.true:
        return tag === Tag.true;
      case Tag.float:
        return view.getFloat64(skip(8), true);
      case Tag.date:
        return new Date(view.getFloat64(skip(8), true));
      case Tag.integer:
        return view.getBigInt64(skip(8), true);
      case Tag.digits:
        return BigInt(utf8.decode(sized()));
      case Tag.text:
        return utf8.decode(sized());
      case Tag.bytes:
        return sized();
      case Tag.array:
        return Array.from({ length: length() }, read);
      default:
        return new Map(Array.from({ length: length() }, () => [read(), read()]));
    }
  }
  const values = [];
  while (at < bytes.length) values.push(read());
  return values;
}

export function readBatch(encoding: string, bytes: Bytes): unknown[] {
  if (encoding === 'Tagged') return readTagged(bytes);
  return [...new TYPED_ARRAYS[encoding as keyof typeof TYPED_ARRAYS](bytes.buffer)];
}
