// Checks that a built module uses the form of exceptions that every supported runtime can load.

import { fail, output } from './shell.js';
import { tool, wasmEnv } from './toolchain.js';

/** What is wrong with the module's exceptions, if anything. */
export function exceptionsProblem(file) {
  const counts = output(tool('wasm-opt'), ['--all-features', '--metrics', '--quiet', file], wasmEnv);
  if (counts === undefined) return 'wasm-opt cannot read it';
  if (/^ *(TryTable|ThrowRef) /m.test(counts)) return 'it uses try_table, which Node 20 and older Safari cannot load';
  if (!/^ *Try /m.test(counts)) return 'it catches no panic';
}

export function checkExceptions(file) {
  const problem = exceptionsProblem(file);
  if (problem) fail(`This Rust made a module that must not be shipped: ${problem}. Rust 1.96 is known to work.`);
}
