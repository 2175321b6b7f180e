// Writes the core and the files of the modules. All share the core's memory and its table of functions, so that
// addresses stay as the linker gave them. A module imports the core's functions under their slots in that table,
// and every other call between files goes through the table.

import { createHash } from 'node:crypto';

import { encodeList, encodeNumber, encodeSigned, encodeText, join, withLength } from './binary.js';
import { KIND, OPCODE, paddedNumber, SECTION, writeSections } from './binary.js';
import { readLinked } from './linked.js';
import { omitUnused } from './omissions.js';
import { partition } from './partition.js';

const FUNCTION_REFERENCE = 0x70;
const FUNCTION_NAMES = 1;
/** Constants with no more than this between them share a segment, which costs less than starting another. */
const MOST_GAP_BYTES = 12;

const isFunction = (item) => item.index !== undefined;
const offsetExpression = (offset) => join(OPCODE.i32Const, encodeSigned(offset), OPCODE.end);

/** Splits items, which are in order, wherever `isNext` says that one does not follow the other. */
function runsOf(items, isNext) {
  const runs = [];
  for (const item of items) {
    if (runs.length > 0 && isNext(runs.at(-1), item)) runs.at(-1).push(item);
    else runs.push([item]);
  }
  return runs;
}

class Writer {
  constructor(linked, id) {
    Object.assign(this, { linked, slots: linked.slots }, partition(linked));
    // A module of another build then fails to link.
    this.tableName = `table_${id}`;
    const fileOf = new Map(this.pieces.flatMap((piece) => piece.items.map((item) => [item, piece])));
    const calledFromOutside = [...this.core, ...fileOf.keys()].flatMap((caller) =>
      (caller.calls ?? []).map(({ callee }) => callee).filter((callee) => fileOf.get(callee) !== fileOf.get(caller)),
    );
    const needSlots = [...new Set(calledFromOutside)].filter((callee) => !this.slots.has(callee));
    const fileNameOf = (item) => fileOf.get(item)?.name ?? '';
    needSlots.sort((a, b) => fileNameOf(a).localeCompare(fileNameOf(b)) || (a.name < b.name ? -1 : 1));
    // Slot 0 stays empty.
    for (const callee of needSlots) this.slots.set(callee, this.slots.size + 1);
    this.tableSize = encodeNumber(this.slots.size + 1);
  }

  /** The body of a function that calls the one of another file. */
  forwarder(callee) {
    const count = this.linked.parameterCounts[callee.type];
    const passed = Array.from({ length: count }, (_, position) => join(OPCODE.localGet, encodeNumber(position)));
    const slot = encodeSigned(this.slots.get(callee));
    return join(0, ...passed, OPCODE.i32Const, slot, OPCODE.callIndirect, encodeNumber(callee.type), 0, OPCODE.end);
  }

  elements(functions, indexOf) {
    const inTable = functions.filter((item) => this.slots.has(item)).map((item) => [this.slots.get(item), item]);
    inTable.sort(([a], [b]) => a - b);
    const segment = (run) =>
      join(0, offsetExpression(run[0][0]), encodeList(run.map(([, item]) => encodeNumber(indexOf(item)))));
    return encodeList(runsOf(inTable, (run, [slot]) => slot === run.at(-1)[0] + 1).map(segment));
  }

  constantsOf(items) {
    const constants = items.filter((item) => item.isConstant).sort((a, b) => a.offset - b.offset);
    const ranges = [];
    for (const { offset, bytes } of constants) {
      if (!(offset <= ranges.at(-1)?.end + MOST_GAP_BYTES)) ranges.push({ start: offset, end: offset });
      ranges.at(-1).end = Math.max(ranges.at(-1).end, offset + bytes.length);
    }
    const segment = ({ start, end }) =>
      join(
        0,
        offsetExpression(this.linked.constants.address + start),
        withLength(this.linked.constants.bytes.subarray(start, end)),
      );
    return encodeList(ranges.map(segment));
  }

  writePiece({ items }) {
    const { sections, globalTypes, memoryLimits, tagType } = this.linked;
    // Copies of a generic function then stand side by side, and compress better.
    const defined = new Set(items.filter(isFunction).sort((a, b) => a.type - b.type || (a.name < b.name ? -1 : 1)));
    const others = [...new Set([...defined].flatMap((item) => item.calls.map(({ callee }) => callee)))];
    const imported = others.filter((item) => this.core.has(item)).sort((a, b) => this.slots.get(a) - this.slots.get(b));
    const forwarded = others.filter((item) => !this.core.has(item) && !defined.has(item));
    const all = [...imported, ...defined, ...forwarded];
    const indexes = new Map(all.map((item, index) => [item, index]));

    const entry = (from, name, kind, ...type) => join(encodeText(from), encodeText(name), kind, ...type);
    const imports = [
      entry('core', 'memory', KIND.memory, memoryLimits),
      entry('core', this.tableName, KIND.table, FUNCTION_REFERENCE, 0, this.tableSize),
      entry('core', 'panic', KIND.tag, tagType),
      ...globalTypes.map((type, index) => entry('core', `global${index}`, KIND.global, type)),
      ...imported.map((item) => entry('', String(this.slots.get(item)), KIND.function, encodeNumber(item.type))),
    ];
    const bodyOf = (item) => {
      if (!defined.has(item)) return this.forwarder(item);
      const body = Buffer.from(item.bytes);
      for (const { offset, callee } of item.calls) paddedNumber(indexes.get(callee)).copy(body, offset);
      return body;
    };
    const local = all.slice(imported.length);
    const names = encodeList(all.map((item, index) => join(encodeNumber(index), encodeText(item.name))));
    return writeSections([
      sections.find(({ id }) => id === SECTION.type),
      { id: SECTION.import, contents: encodeList(imports) },
      { id: SECTION.function, contents: encodeList(local.map((item) => encodeNumber(item.type))) },
      { id: SECTION.element, contents: this.elements([...defined], (item) => indexes.get(item)) },
      { id: SECTION.code, contents: encodeList(local.map((item) => withLength(bodyOf(item)))) },
      { id: SECTION.data, contents: this.constantsOf(items) },
      { id: SECTION.custom, name: 'name', contents: join(FUNCTION_NAMES, withLength(names)) },
      sections.find(({ name }) => name === 'target_features'),
    ]);
  }

  /** Functions keep their numbers. Those that have moved are left empty, for wasm-bindgen to drop. */
  writeCore() {
    const { sections, functions, data, exports, globalTypes } = this.linked;
    const bodyOf = (item) => {
      if (this.core.has(item)) return item.bytes;
      return this.gates.has(item) && this.slots.has(item)
        ? this.forwarder(item)
        : join(0, OPCODE.unreachable, OPCODE.end);
    };
    const allData = Buffer.from(sections.find(({ id }) => id === SECTION.data).contents);
    const constantItems = data.filter((item) => item.isConstant);
    for (const item of constantItems)
      if (!this.core.has(item)) allData.fill(0, item.start, item.start + item.bytes.length);
    // The linker lets texts that end alike overlap.
    for (const item of constantItems) if (this.core.has(item)) item.bytes.copy(allData, item.start);
    const added = [
      { name: this.tableName, kind: KIND.table, index: 0 },
      { name: 'panic', kind: KIND.tag, index: 0 },
      ...globalTypes.map((_, index) => ({ name: `global${index}`, kind: KIND.global, index })),
    ];
    const replaced = {
      [SECTION.table]: encodeList([join(FUNCTION_REFERENCE, 1, this.tableSize, this.tableSize)]),
      [SECTION.export]: encodeList(
        [...exports, ...added].map(({ name, kind, index }) => join(encodeText(name), kind, encodeNumber(index))),
      ),
      [SECTION.element]: this.elements([...this.core].filter(isFunction), (item) => item.index),
      [SECTION.code]: encodeList(functions.filter((item) => !item.isImported).map((item) => withLength(bodyOf(item)))),
      [SECTION.data]: allData,
    };
    const kept = sections.filter(({ name = '' }) => name !== 'linking' && !name.startsWith('reloc.'));
    return writeSections(kept.map((section) => ({ ...section, contents: replaced[section.id] ?? section.contents })));
  }
}

/**
 * Each piece has the modules that need it. Its name ends in a hash of the whole.
 * @param {Buffer} file
 * @returns {{ core: Buffer, pieces: { name: string, modules: string[], bytes: Buffer }[] }}
 */
export function split(file) {
  const id = createHash('sha256').update(file).digest('hex').slice(0, 8);
  const linked = readLinked(file);
  omitUnused(linked.functions);
  const writer = new Writer(linked, id);
  const write = (piece) => ({ name: `${piece.name}.${id}`, modules: piece.modules, bytes: writer.writePiece(piece) });
  return { core: writer.writeCore(), pieces: writer.pieces.map(write) };
}
