// What `open({ server })` loads. It is a file of its own in the package, so that other pages do not fetch it.

export { ServerBackend } from './clickhouse/backend.js';
export { optionsProblem, urlOf } from './clickhouse/options.js';
