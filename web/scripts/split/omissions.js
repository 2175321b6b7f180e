// Leaves out large parts of libraries that the engine never asks for, but that the linker cannot tell are unused.

import { join, OPCODE, paddedNumber } from './binary.js';

/** Their mangled names. Where a compiler has inlined one, its code simply stays. */
const OMITTED = [
  // Arrow's run-end encoding, which no result has.
  /^_RINvNtCs\w+?_12arrow_select4take8take_run/,
  /^_RNvNtNtNtCs\w+?_7parquet5arrow12arrow_writer6levels16expand_ree_array/,
  // Parquet's content-defined chunks, which the writer's properties leave off.
  /^_RNvM\w+_19ArrowRowGroupWriter19write_with_chunkers/,
];

/**
 * Has each of them fail its statement, through `omitted_code` in crate/wasm.
 * @param {import('./linked.js').Item[]} functions
 */
export function omitUnused(functions) {
  const callee = functions.find(({ name }) => name === 'omitted_code');
  const bytes = join(0, OPCODE.call, paddedNumber(callee.index), OPCODE.unreachable, OPCODE.end);
  for (const item of functions.filter(({ name }) => OMITTED.some((pattern) => pattern.test(name)))) {
    Object.assign(item, { bytes, uses: new Set([callee]), calls: [{ offset: 2, callee }] });
  }
}
