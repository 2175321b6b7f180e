// Compiles the engine to WebAssembly. Finished builds are kept in the shared cache under a hash of their sources, so
// another clone, or an install from a git URL, does not compile them again.

import { createHash } from 'node:crypto';
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { renameSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import path from 'node:path';

import { checkExceptions } from './exceptions.js';
import { fail, inRoot, output, start } from './shell.js';
import { split } from './split/writing.js';
import { cache, cEnv, tool, WASM_TARGET, wasmEnv } from './toolchain.js';

const link = (...args) => args.map((arg) => `-Clink-arg=${arg}`);
// Node 20 and Safari before 18.4 have only the first form of exceptions, which newer compilers no longer choose.
const UNWINDING = ['-Cpanic=unwind', '-Cllvm-args=-wasm-use-legacy-eh'];
// Splitting follows relocations, and knows a gate by the type in its name.
const SPLITTING = ['-Csymbol-mangling-version=v0', ...link('--emit-relocs')];
const COMMON_FLAGS = [...UNWINDING, ...SPLITTING, ...link('-zstack-size=4194304')];
/**
 * A panic's file and line cost about 2% of the download. A quick build has them. Less inlining would save 6% more, but
 * costs 4% of speed, and `-Zshare-generics` costs a third.
 */
const RELEASE_FLAGS = ['-Zlocation-detail=none'];
/** The engine compresses at levels 1 and 3, which use none of these. */
const UNUSED_ZSTD_STRATEGIES = ['GREEDY', 'LAZY', 'LAZY2', 'BTLAZY2', 'BTOPT', 'BTULTRA'];
const C_FLAGS = UNUSED_ZSTD_STRATEGIES.map((name) => `-DZSTD_EXCLUDE_${name}_BLOCK_COMPRESSOR`);
const THREAD_EXPORTS = ['__wasm_init_tls', '__tls_size', '__tls_align', '__tls_base', '__heap_base'];

export const RUST_FLAGS = {
  st: [...COMMON_FLAGS, '-Ctarget-feature=+simd128'],
  mt: [
    ...COMMON_FLAGS,
    '-Ctarget-feature=+simd128,+atomics,+bulk-memory',
    ...link('--shared-memory', '--import-memory', '--max-memory=4294967296'),
    ...link(...THREAD_EXPORTS.map((name) => `--export=${name}`)),
  ],
};

// Browsers optimize a whole function at a time, once it is hot. A loop that is inlined into its one large caller stays
// slow for longer, and then gets worse registers.
const OPTIMIZER_FLAGS = ['-O2', '--one-caller-inline-max-function-size=0'];
// These make the files compress worse, and no faster.
const SKIPPED_PASSES = ['code-pushing', 'local-cse', 'code-folding', 'memory-packing'].map(
  (pass) => `--skip-pass=${pass}`,
);
const STRIPPING_FLAGS = ['--strip-debug', '--strip-producers', '--strip-target-features'];

const KEPT_BUILDS = 16;
const builds = path.join(cache, 'builds');

function sourceHash() {
  const inCrates = readdirSync(inRoot('crate')).flatMap((name) => {
    const sources = readdirSync(inRoot('crate', name, 'src'), { recursive: true }).map((file) => `src/${file}`);
    return ['Cargo.toml', 'build.rs', ...sources].map((file) => `crate/${name}/${file}`);
  });
  const hash = createHash('sha256').update(output(tool('rustc'), ['--version'], wasmEnv));
  const scripts = ['wasm.js', ...readdirSync(inRoot('web/scripts/split')).map((name) => `split/${name}`)];
  for (const file of [
    'Cargo.toml',
    'Cargo.lock',
    ...scripts.map((name) => `web/scripts/${name}`),
    ...inCrates,
  ].sort()) {
    if (statSync(inRoot(file), { throwIfNoEntry: false })?.isFile())
      hash.update(`\0${file}\0`).update(readFileSync(inRoot(file)));
  }
  return hash.digest('hex').slice(0, 20);
}

async function compile(build, profile, into) {
  // Builds with different flags would evict each other from one folder.
  const folder = inRoot('target', build);
  const target = ['--target', WASM_TARGET, '--target-dir', folder, '-Zbuild-std=std,panic_unwind'];
  const RUSTFLAGS = [...RUST_FLAGS[build], ...(profile === 'release' ? RELEASE_FLAGS : [])].join(' ');
  const env = { ...wasmEnv, ...cEnv(build === 'mt', C_FLAGS), RUSTC_BOOTSTRAP: '1', RUSTFLAGS };
  await start(tool('cargo'), ['build', '-p', 'headrace-wasm', '--profile', profile, ...target], env);

  const { core, pieces } = split(readFileSync(`${folder}/${WASM_TARGET}/${profile}/headrace_wasm.wasm`));
  writeFileSync(`${folder}/core.wasm`, core);
  rmSync(into, { recursive: true, force: true });
  const flags = ['--target', 'web', '--no-typescript', '--omit-default-module-path', '--out-name', 'headrace'];
  await start(tool('wasm-bindgen'), [`${folder}/core.wasm`, ...flags, '--out-dir', into]);
  const coreFile = `${into}/headrace.${build}.wasm`;
  renameSync(`${into}/headrace_bg.wasm`, coreFile);
  const moduleFiles = pieces.map(({ name, modules }) => [`headrace.${build}.${name}.wasm`, modules]);
  moduleFiles.forEach(([name], position) => writeFileSync(`${into}/${name}`, pieces[position].bytes));
  writeFileSync(`${into}/modules.json`, JSON.stringify(moduleFiles.sort(([a], [b]) => (a < b ? -1 : 1))));
  if (profile === 'release') {
    const optimize = (file, ...more) =>
      start(tool('wasm-opt'), [...OPTIMIZER_FLAGS, ...SKIPPED_PASSES, ...more, ...STRIPPING_FLAGS, file, '-o', file]);
    // Like functions compress better side by side. Those of modules have been written in such an order.
    await optimize(coreFile, '--reorder-functions-by-name');
    for (const [name] of moduleFiles) await optimize(`${into}/${name}`);
  }
  checkExceptions(coreFile);
}

function forgetOldBuilds() {
  const usedAt = (name) => statSync(path.join(builds, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const finished = readdirSync(builds).filter((name) => !name.startsWith('.'));
  for (const name of finished.sort((a, b) => usedAt(b) - usedAt(a)).slice(KEPT_BUILDS)) {
    rmSync(path.join(builds, name), { recursive: true, force: true });
  }
}

/** The names of a build's `.wasm` files in a folder, in order. */
export const wasmFiles = (folder, build) =>
  readdirSync(folder)
    .filter((name) => name.startsWith(`headrace.${build}.`) && name.endsWith('.wasm'))
    .sort();

/**
 * Writes the build's `.wasm` files to pkg/. Gives the path of the JavaScript that wasm-bindgen wrote for it, and each
 * file but the core's with the modules that need it.
 */
export async function buildWasm(build, quick) {
  const [profile, hash] = [quick ? 'quick' : 'release', sourceHash()];
  let folder = path.join(builds, `${build}-${profile}-${hash}`);
  if (!existsSync(folder)) {
    if (process.env.HEADRACE_NO_COMPILE) fail(`There is no ${profile} build of these sources in ${builds}`);
    const fresh = inRoot('target', build, 'bindings');
    await compile(build, profile, fresh);
    // Sources that were edited meanwhile may be in the build or not.
    if (hash === sourceHash()) keep(fresh, folder);
    else folder = fresh;
  }
  utimesSync(folder, new Date(), new Date());
  for (const name of wasmFiles(inRoot('pkg'), build)) rmSync(inRoot('pkg', name));
  for (const name of wasmFiles(folder, build)) copyFileSync(`${folder}/${name}`, inRoot('pkg', name));
  return { bindings: `${folder}/headrace.js`, moduleFiles: readFileSync(`${folder}/modules.json`, 'utf8') };
}

/** A build appears whole or not at all, since other clones read the cache. */
function keep(fresh, folder) {
  mkdirSync(builds, { recursive: true });
  const partial = mkdtempSync(path.join(builds, '.'));
  for (const name of readdirSync(fresh)) copyFileSync(path.join(fresh, name), path.join(partial, name));
  if (existsSync(folder)) rmSync(partial, { recursive: true });
  else renameSync(partial, folder);
  forgetOldBuilds();
}
