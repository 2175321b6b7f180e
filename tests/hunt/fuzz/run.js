// npm run hunt:fuzz -- [TARGET…] [--seconds N]: fuzzes these parsers, or all of them, with cargo-fuzz.

import { copyFileSync, existsSync, mkdirSync } from 'node:fs';
import { parseArgs } from 'node:util';

import { inRoot, run } from '../../../web/scripts/shell.js';
import { nativeCargo } from '../../../web/scripts/toolchain.js';

const CARGO_FUZZ = '0.13.2';
const [CRATE, FOLDER] = [inRoot('tests/hunt/fuzz'), inRoot('target/fuzz')];

const { values, positionals } = parseArgs({
  options: { seconds: { type: 'string', default: '600' } },
  allowPositionals: true,
});

const [cargo, cargoFuzz] = [nativeCargo(), `${FOLDER}/bin/cargo-fuzz`];
if (!existsSync(cargoFuzz))
  run(cargo, ['install', 'cargo-fuzz', '--version', CARGO_FUZZ, '--locked', '--debug', '--root', FOLDER]);
// The fuzzer tests the same versions of libraries as the package has.
copyFileSync(inRoot('Cargo.lock'), `${CRATE}/Cargo.lock`);

for (const target of positionals.length > 0
  ? positionals
  : ['sql', 'text', 'native', 'messy', 'xlsx', 'sheet', 'saved', 'zip']) {
  const corpus = `${FOLDER}/corpus/${target}`;
  mkdirSync(corpus, { recursive: true });
  const build = ['--sanitizer', 'none', '--codegen-units', '16', '--fuzz-dir', CRATE, '--target-dir', FOLDER];
  const fuzzer = [
    `-max_total_time=${values.seconds}`,
    '-timeout=20',
    `-artifact_prefix=${FOLDER}/${target}-`,
    // With this many branches, the default entropic schedule takes two thirds of the time.
    '-entropic=0',
  ];
  const env = { RUSTC_BOOTSTRAP: '1', FUZZ_TARGET: target, FUZZ_CORPUS: corpus };
  run(cargoFuzz, ['fuzz', 'run', ...build, 'parsers', corpus, '--', ...fuzzer], env);
}
