// Compiles the engine to WebAssembly. Finished builds are kept in the shared cache under a hash of their sources, so
// another clone, or an install from a git URL, does not compile them again.

import { createHash } from 'node:crypto';
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { renameSync, rmSync, statSync, utimesSync } from 'node:fs';
import path from 'node:path';

import { checkExceptions } from './exceptions.js';
import { fail, inRoot, output, start } from './shell.js';
import { cache, cEnv, tool, WASM_TARGET, wasmEnv } from './toolchain.js';

const link = (...args) => args.map((arg) => `-Clink-arg=${arg}`);
// Node 20 and Safari before 18.4 have only the first form of exceptions, which newer compilers no longer choose.
const UNWINDING = ['-Cpanic=unwind', '-Cllvm-args=-wasm-use-legacy-eh'];
const COMMON_FLAGS = [...UNWINDING, ...link('-zstack-size=4194304')];
/** A panic's file and line cost about 2% of the download. A quick build has them. */
const RELEASE_FLAGS = ['-Zlocation-detail=none'];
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
const OPTIMIZER_FLAGS = ['-O3', '--one-caller-inline-max-function-size=30'];
// Copies of a generic function then stand side by side, and compress better.
const PACKING_FLAGS = ['--reorder-functions-by-name', '--strip-debug', '--strip-producers'];

const KEPT_BUILDS = 16;
const builds = path.join(cache, 'builds');

function sourceHash() {
  const inCrates = readdirSync(inRoot('crate')).flatMap((name) => {
    const sources = readdirSync(inRoot('crate', name, 'src'), { recursive: true }).map((file) => `src/${file}`);
    return ['Cargo.toml', 'build.rs', ...sources].map((file) => `crate/${name}/${file}`);
  });
  const hash = createHash('sha256').update(output(tool('rustc'), ['--version'], wasmEnv));
  for (const file of ['Cargo.toml', 'Cargo.lock', 'web/scripts/wasm.js', ...inCrates].sort()) {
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
  const env = { ...wasmEnv, ...cEnv(build === 'mt'), RUSTC_BOOTSTRAP: '1', RUSTFLAGS };
  await start(tool('cargo'), ['build', '-p', 'headrace-wasm', '--profile', profile, ...target], env);

  const compiled = `${folder}/${WASM_TARGET}/${profile}/headrace_wasm.wasm`;
  const flags = ['--target', 'web', '--no-typescript', '--omit-default-module-path', '--out-name', 'headrace'];
  await start(tool('wasm-bindgen'), [compiled, ...flags, '--out-dir', into]);
  const bound = `${into}/headrace_bg.wasm`;
  if (profile === 'release') await start(tool('wasm-opt'), [...OPTIMIZER_FLAGS, ...PACKING_FLAGS, bound, '-o', bound]);
  checkExceptions(bound);
}

function forgetOldBuilds() {
  const usedAt = (name) => statSync(path.join(builds, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const finished = readdirSync(builds).filter((name) => !name.startsWith('.'));
  for (const name of finished.sort((a, b) => usedAt(b) - usedAt(a)).slice(KEPT_BUILDS)) {
    rmSync(path.join(builds, name), { recursive: true, force: true });
  }
}

/** Writes the build's `.wasm` file to pkg/, and gives the path of the JavaScript that wasm-bindgen wrote for it. */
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
  copyFileSync(`${folder}/headrace_bg.wasm`, inRoot(`pkg/headrace.${build}.wasm`));
  return `${folder}/headrace.js`;
}

/** A build appears whole or not at all, since other clones read the cache. */
function keep(fresh, folder) {
  mkdirSync(builds, { recursive: true });
  const partial = mkdtempSync(path.join(builds, '.'));
  for (const name of ['headrace.js', 'headrace_bg.wasm'])
    copyFileSync(path.join(fresh, name), path.join(partial, name));
  if (existsSync(folder)) rmSync(partial, { recursive: true });
  else renameSync(partial, folder);
  forgetOldBuilds();
}
