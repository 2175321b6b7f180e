// Builds pkg/: the two wasm modules, a worker for each, the entries and their types.

import { copyFileSync, existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';

import { fail, inRoot, run, runPackage } from './shell.js';
import { cEnv, ensureBuildTools, tool, WASM_TARGET, wasmEnv } from './toolchain.js';

const link = (...args) => args.map((arg) => `-Clink-arg=${arg}`);
const COMMON_FLAGS = ['-Cpanic=unwind', ...link('-zstack-size=4194304')];
const THREAD_EXPORTS = ['__wasm_init_tls', '__tls_size', '__tls_align', '__tls_base', '__heap_base'];

const RUST_FLAGS = {
  st: [...COMMON_FLAGS, '-Ctarget-feature=+simd128'],
  mt: [
    ...COMMON_FLAGS,
    '-Ctarget-feature=+simd128,+atomics,+bulk-memory',
    ...link('--shared-memory', '--import-memory', '--max-memory=4294967296'),
    ...link(...THREAD_EXPORTS.map((name) => `--export=${name}`)),
  ],
};

/** The options of `util.parseArgs` that every script which builds takes. */
export const buildOptions = { quick: { type: 'boolean', default: false }, only: { type: 'string' } };

const bundleOptions = { absWorkingDir: inRoot(), bundle: true, format: 'esm', target: 'es2022', logLevel: 'warning' };

/** Returns the path of the JavaScript that wasm-bindgen wrote. */
function buildWasm(build, quick) {
  const profile = quick ? 'quick' : 'release';
  // Builds with different flags would evict each other from one folder.
  const folder = inRoot('target', build);
  const target = ['--target', WASM_TARGET, '--target-dir', folder, '-Zbuild-std=std,panic_unwind'];
  const env = { ...wasmEnv, ...cEnv(build === 'mt'), RUSTC_BOOTSTRAP: '1', RUSTFLAGS: RUST_FLAGS[build].join(' ') };
  run(tool('cargo'), ['build', '-p', 'headrace-wasm', '--profile', profile, ...target], env);

  const compiled = `${folder}/${WASM_TARGET}/${profile}/headrace_wasm.wasm`;
  const [bindings, stampFile] = [`${folder}/bindings`, `${folder}/stamp`];
  const shipped = inRoot(`pkg/headrace.${build}.wasm`);
  const stamp = `${profile} ${statSync(compiled).mtimeMs}`;
  if (!existsSync(shipped) || !existsSync(stampFile) || readFileSync(stampFile, 'utf8') !== stamp) {
    const flags = ['--target', 'web', '--no-typescript', '--omit-default-module-path', '--out-name', 'headrace'];
    run(tool('wasm-bindgen'), [compiled, ...flags, '--out-dir', bindings]);
    const bound = `${bindings}/headrace_bg.wasm`;
    if (quick) copyFileSync(bound, shipped);
    else run(tool('wasm-opt'), ['-O3', '--strip-debug', '--strip-producers', bound, '-o', shipped]);
    writeFileSync(stampFile, stamp);
  }
  return `${bindings}/headrace.js`;
}

async function bundleWorkers(esbuild, build, bindings) {
  const sharedPages = build === 'mt' ? readFileSync(bindings, 'utf8').match(/initial:\s*(\d+)/)[1] : '0';
  const shared = { ...bundleOptions, minify: true, alias: { 'headrace-bindings': bindings } };
  for (const [platform, suffix] of Object.entries({ browser: '', node: '.node' })) {
    await esbuild.build({
      ...shared,
      platform,
      define: { SHARED_MEMORY_PAGES: sharedPages },
      entryPoints: [`web/src/worker/${platform}.ts`],
      outfile: `pkg/worker.${build}${suffix}.js`,
    });
  }
}

/** `quick` trades speed and size for build time; `only` names the one build to make. */
export async function buildPackage({ quick = false, only } = {}) {
  if (only && !RUST_FLAGS[only]) fail(`--only takes st or mt, not ${only}`);
  ensureBuildTools();
  const esbuild = await import('esbuild');
  const builds = only ? [only] : Object.keys(RUST_FLAGS);
  for (const build of builds) await bundleWorkers(esbuild, build, buildWasm(build, quick));
  await esbuild.build({ ...bundleOptions, entryPoints: ['web/src/index.ts'], outdir: 'pkg' });
  await esbuild.build({ ...bundleOptions, entryPoints: ['web/src/index.node.ts'], outdir: 'pkg', platform: 'node' });
  runPackage('tsc', ['-p', 'web/tsconfig.types.json']);
  for (const build of builds) {
    const file = `pkg/headrace.${build}.wasm`;
    console.log(`${file}: ${(statSync(inRoot(file)).size / 1e6).toFixed(2)} MB`);
  }
}
