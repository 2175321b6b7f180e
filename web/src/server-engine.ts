// What a `db` on a server loads with the engine: for `load`, and for the standard dialect.

export { loadThroughEngine } from './translation/loading.js';
export { Scratch } from './translation/scratch.js';
export { translate } from './translation/statements.js';
