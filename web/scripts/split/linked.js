// Reads what the linker made, with the symbols and relocations that `--emit-relocs` keeps. They tell exactly which
// functions and constants refer to which. The format is in WebAssembly's tool conventions, under Linking.

import { KIND, Reader, readSections, SECTION } from './binary.js';

const SYMBOL_TABLE = 8;
const SEGMENT_NAMES = 5;
const SYMBOL = { function: 0, data: 1, section: 3 };
const [IS_UNDEFINED, HAS_EXPLICIT_NAME] = [0x10, 0x40];
const RELOCATION = { call: 0, address: 5, type: 6 };
const RELOCATIONS_WITH_ADDEND = new Set([3, 4, 5, 8, 9, 11, 14, 15, 16, 17, 21, 22, 23, 25]);

/**
 * @typedef {object} Item A function or a piece of data.
 * @property {string} name
 * @property {number} start Its offset in the section of code or of data.
 * @property {Buffer} bytes A view of the file.
 * @property {Set<Item>} uses What it calls, or takes the address of.
 * @property {number} [index] Of a function.
 * @property {number} [type] Of a function.
 * @property {{ offset: number, callee: Item }[]} [calls] Of a function: where its bytes hold another's index.
 * @property {boolean} [isImported] Of a function.
 * @property {boolean} [isConstant] Of data.
 * @property {number} [offset] Of data, in its segment.
 */

/** @param {Reader} reader */
function readLimits(reader) {
  const start = reader.position;
  const hasMaximum = reader.byte() & 1;
  reader.number();
  if (hasMaximum) reader.number();
  return reader.bytes.subarray(start, reader.position);
}

/** All are functions, but for a shared memory. */
function readImports(reader) {
  return reader.list(() => {
    reader.text();
    const [name, kind] = [reader.text(), reader.byte()];
    return kind === KIND.function ? { name, type: reader.number() } : { name, limits: readLimits(reader) };
  });
}

/** The number in `i32.const … end`. */
function readConstant(reader) {
  reader.byte();
  const value = reader.number();
  reader.byte();
  return value;
}

/** The linker fills the table with one run of functions. */
function readTable(reader, functions) {
  reader.number();
  reader.byte();
  const firstSlot = readConstant(reader);
  return new Map(reader.list((position) => [functions[reader.number()], firstSlot + position]));
}

function readParameterCounts(reader) {
  return reader.list(() => {
    reader.byte();
    const parameters = reader.sized();
    reader.sized();
    return parameters.length;
  });
}

function readGlobalTypes(reader) {
  return reader.list(() => {
    const type = Buffer.of(reader.byte(), reader.byte());
    readConstant(reader);
    return type;
  });
}

function readSegments(reader) {
  return reader.list(() => {
    const isPassive = reader.number() === 1;
    if (!isPassive) readConstant(reader);
    const bytes = reader.sized();
    return { bytes, start: reader.position - bytes.length };
  });
}

function readSymbol(reader) {
  const [kind, flags] = [reader.byte(), reader.number()];
  const isDefined = !(flags & IS_UNDEFINED);
  if (kind === SYMBOL.data) {
    const name = reader.text();
    return isDefined ? { kind, name, segment: reader.number(), offset: reader.number(), size: reader.number() } : {};
  }
  const index = reader.number();
  const hasName = kind !== SYMBOL.section && (isDefined || flags & HAS_EXPLICIT_NAME);
  return { kind, index, name: hasName ? reader.text() : undefined };
}

function readLinking(reader) {
  const subsections = new Map();
  reader.number();
  while (!reader.isAtEnd) subsections.set(reader.byte(), new Reader(reader.sized()));
  const [symbols, names] = [subsections.get(SYMBOL_TABLE), subsections.get(SEGMENT_NAMES)];
  return {
    symbols: symbols.list(() => readSymbol(symbols)),
    segmentNames: names.list(() => [names.text(), names.number(), names.number()][0]),
  };
}

function readRelocations(reader) {
  reader.number();
  return reader.list(() => {
    const relocation = { type: reader.byte(), offset: reader.number(), symbol: reader.number() };
    if (RELOCATIONS_WITH_ADDEND.has(relocation.type)) relocation.hasAddend = reader.number() !== 0;
    return relocation;
  });
}

/** Calls `visit` with each relocation that lies in each item. Pieces of data may overlap. */
function forEachRelocation(items, relocations, visit) {
  relocations.sort((a, b) => a.offset - b.offset);
  let first = 0;
  for (const item of items.toSorted((a, b) => a.start - b.start)) {
    while (relocations[first]?.offset < item.start) first++;
    for (let at = first; relocations[at]?.offset < item.start + item.bytes.length; at++) visit(item, relocations[at]);
  }
}

/** @param {Buffer} file */
export function readLinked(file) {
  const sections = readSections(file);
  const section = (key) => new Reader(sections.find(({ id, name }) => (name ?? id) === key).contents);
  const imports = readImports(section(SECTION.import));
  const importedFunctions = imports.filter(({ limits }) => !limits);
  const [declarations, code] = [section(SECTION.function), section(SECTION.code)];
  const types = declarations.list(() => declarations.number());
  const defined = code.list((position) => {
    const bytes = code.sized();
    return { name: '', type: types[position], bytes, start: code.position - bytes.length };
  });
  const functions = [...importedFunctions.map(({ name, type }) => ({ name, type, isImported: true })), ...defined];
  functions.forEach((item, index) => Object.assign(item, { index, uses: new Set(), calls: [] }));

  const segments = readSegments(section(SECTION.data));
  const { symbols, segmentNames } = readLinking(section('linking'));
  const data = [];
  const itemsOfSymbols = symbols.map(({ kind, name, index, segment, offset, size }) => {
    if (kind === SYMBOL.function) return Object.assign(functions[index], name && { name });
    // Zeroed statics have no segment in the file.
    if (kind !== SYMBOL.data || !segments[segment]) return undefined;
    const { bytes, start } = segments[segment];
    const isConstant = segmentNames[segment] === '.rodata';
    const item = { name, isConstant, offset, start: start + offset, bytes: bytes.subarray(offset, offset + size) };
    data.push(Object.assign(item, { uses: new Set() }));
    return item;
  });

  const constants = segments[segmentNames.indexOf('.rodata')];
  const note = (item, { type, offset, symbol, hasAddend }) => {
    const used = type === RELOCATION.type ? undefined : itemsOfSymbols[symbol];
    if (used) item.uses.add(used);
    // With threads no segment tells where it lies, but any pointer to a constant does.
    if (type === RELOCATION.address && used?.isConstant && !hasAddend) {
      constants.address ??= item.bytes.readUInt32LE(offset - item.start) - used.offset;
    }
    if (type === RELOCATION.call) item.calls.push({ offset: offset - item.start, callee: used });
  };
  forEachRelocation(defined, readRelocations(section('reloc.CODE')), note);
  forEachRelocation(data, readRelocations(section('reloc.DATA')), note);

  const exported = section(SECTION.export);
  const exports = exported.list(() => ({ name: exported.text(), kind: exported.byte(), index: exported.number() }));
  // The zstd crate exports what it gives its own C code.
  const needed = exports.filter(({ name }) => !name.startsWith('rust_zstd'));
  const importedMemory = imports.find(({ limits }) => limits)?.limits;
  return {
    sections,
    exports: needed,
    functions,
    data,
    constants,
    slots: readTable(section(SECTION.element), functions),
    parameterCounts: readParameterCounts(section(SECTION.type)),
    globalTypes: readGlobalTypes(section(SECTION.global)),
    memoryLimits: importedMemory ?? section(SECTION.memory).bytes.subarray(1),
    tagType: section(SECTION.tag).bytes.subarray(1),
  };
}
