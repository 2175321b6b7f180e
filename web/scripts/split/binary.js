// The parts of WebAssembly's binary format that splitting needs.

const HEADER_BYTES = 8;
// prettier-ignore
export const SECTION = {
  custom: 0, type: 1, import: 2, function: 3, table: 4, memory: 5, global: 6, export: 7, element: 9, code: 10, data: 11, tag: 13,
};

export const KIND = { function: 0, table: 1, memory: 2, global: 3, tag: 4 };

export const OPCODE = { unreachable: 0, end: 0x0b, call: 0x10, callIndirect: 0x11, localGet: 0x20, i32Const: 0x41 };

export class Reader {
  /** @param {Buffer} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.position = 0;
  }

  get isAtEnd() {
    return this.position >= this.bytes.length;
  }

  byte() {
    return this.bytes[this.position++];
  }

  /** An unsigned LEB128 number. */
  number() {
    for (let [value, scale] = [0, 1]; ; scale *= 128) {
      const byte = this.byte();
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }

  /** Bytes that follow their length. They are a view of the file's. */
  sized() {
    const length = this.number();
    return this.bytes.subarray(this.position, (this.position += length));
  }

  text() {
    return this.sized().toString();
  }

  /**
   * @template Item
   * @param {(index: number) => Item} readItem
   */
  list(readItem) {
    return Array.from({ length: this.number() }, (_, index) => readItem(index));
  }
}

/** @param {number} value */
export function encodeNumber(value) {
  const bytes = [];
  for (; value >= 128; value >>>= 7) bytes.push((value & 127) | 128);
  return Buffer.from([...bytes, value]);
}

/** @param {Buffer} bytes */
export const withLength = (bytes) => Buffer.concat([encodeNumber(bytes.length), bytes]);

/** @typedef {{ id: number, name?: string, contents: Buffer }} Section Only a custom section has a name. */

/**
 * @param {Buffer} file
 * @returns {Section[]}
 */
export function readSections(file) {
  const reader = new Reader(file.subarray(HEADER_BYTES));
  const sections = [];
  while (!reader.isAtEnd) {
    const id = reader.byte();
    const body = new Reader(reader.sized());
    const name = id === SECTION.custom ? body.text() : undefined;
    sections.push({ id, name, contents: body.bytes.subarray(body.position) });
  }
  return sections;
}

/** @param {Section[]} sections */
export function writeSections(sections) {
  const encode = ({ id, name, contents }) => {
    const body = name === undefined ? contents : join(encodeText(name), contents);
    return [Buffer.of(id), withLength(body)];
  };
  return Buffer.concat([Buffer.from('\0asm\x01\0\0\0', 'latin1'), ...sections.flatMap(encode)]);
}

/** The operand of `i32.const`, for a number that is not negative. */
export function encodeSigned(value) {
  const bytes = [];
  for (; value >= 64; value >>>= 7) bytes.push((value & 127) | 128);
  return Buffer.from([...bytes, value]);
}

/** @param {string} text */
export const encodeText = (text) => withLength(Buffer.from(text));

/** @param {(Buffer | number)[]} parts A number is one byte. */
export const join = (...parts) => Buffer.concat(parts.map((part) => (Buffer.isBuffer(part) ? part : Buffer.of(part))));

/** @param {Buffer[]} items */
export const encodeList = (items) => Buffer.concat([encodeNumber(items.length), ...items]);

/** The linker leaves five bytes for each index. */
export const paddedNumber = (value) =>
  Buffer.from([0, 7, 14, 21, 28].map((shift) => ((value >>> shift) & 127) | (shift < 28 ? 128 : 0)));
