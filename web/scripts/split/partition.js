// Decides which file each function and constant goes to. crate/columns/src/modules.rs explains the gates.

import { KIND } from './binary.js';

/** Code that several modules share gets a file of its own from this size on. */
const LEAST_SHARED_BYTES = 150_000;

/** @typedef {import('./linked.js').Item} Item */
/** @typedef {{ name: string, modules: string[], items: Item[] }} Piece A file, and the modules that need it. */

const callsJavaScript = (item) => [...item.uses].some((used) => used.isImported);

/** The module whose gate leads to this function. What calls JavaScript stays where wasm-bindgen can rewrite it. */
function gateOf(item) {
  const module = /7modules.*?\d([A-Z][a-z]+)12module_entry/.exec(item.name)?.[1];
  return module && item.index !== undefined && !callsJavaScript(item) ? module.toLowerCase() : undefined;
}

/** @param {Item[]} roots */
function reachable(roots, isExcluded) {
  const found = new Set(roots);
  for (const item of found) for (const used of item.uses) if (!isExcluded(used)) found.add(used);
  return found;
}

const sizeOf = (items) => items.reduce((sum, item) => sum + item.bytes.length, 0);

/** Small groups of shared code join the file that the fewest other modules would fetch it with. */
function piecesOf(groups, allModules) {
  const isOwnFile = ({ modules, items }) => modules.length === 1 || sizeOf(items) >= LEAST_SHARED_BYTES;
  const pieces = groups.filter((group) => isOwnFile(group) && group.modules.length < allModules.length);
  const small = groups.filter((group) => !pieces.includes(group));
  pieces.sort((a, b) => a.modules.length - b.modules.length || a.modules.join().localeCompare(b.modules.join()));
  pieces.push({ modules: allModules, items: [] });
  for (const { modules, items } of small) {
    const piece = pieces.find((wider) => modules.every((module) => wider.modules.includes(module)));
    piece.items = piece.items.concat(items);
  }
  const nameOf = (modules) => (modules === allModules ? 'common' : modules.join('-'));
  return pieces.map(({ modules, items }) => ({ name: nameOf(modules), modules, items }));
}

/**
 * The core is all that can be reached without passing a gate.
 * @returns {{ core: Set<Item>, gates: Map<Item, string>, pieces: Piece[] }}
 */
export function partition({ functions, exports }) {
  const gates = new Map(functions.map((item) => [item, gateOf(item)]).filter(([, module]) => module));
  const exported = exports.filter(({ kind }) => kind === KIND.function).map(({ index }) => functions[index]);
  // The linker's own functions, such as the one that starts a thread, have no symbol that anything refers to.
  const isPinned = (item) => item.isImported || callsJavaScript(item) || /^(__wasm_|$)/.test(item.name);
  const roots = [...exported, ...functions.filter(isPinned)];
  const core = reachable(roots, (item) => gates.has(item));

  const allModules = [...new Set(gates.values())].sort();
  const users = new Map();
  for (const module of allModules) {
    const entries = [...gates.keys()].filter((entry) => gates.get(entry) === module);
    for (const item of reachable(entries, (next) => core.has(next) || gates.has(next))) {
      users.set(item, [...(users.get(item) ?? []), module]);
    }
  }
  const groups = new Map();
  for (const [item, modules] of users) {
    if (!groups.has(modules.join())) groups.set(modules.join(), { modules, items: [] });
    groups.get(modules.join()).items.push(item);
  }
  return { core, gates, pieces: piecesOf([...groups.values()], allModules) };
}
