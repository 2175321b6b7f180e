// Builds pkg/: the two builds of the engine, a worker for each, the entries and their types.

import { readFileSync, statSync } from 'node:fs';
import { basename } from 'node:path';

import { fail, inRoot, runPackage } from './shell.js';
import { ensureBuildTools } from './toolchain.js';
import { buildWasm, RUST_FLAGS, wasmFiles } from './wasm.js';

/** The options of `util.parseArgs` that every script which builds takes. */
export const buildOptions = { quick: { type: 'boolean', default: false }, only: { type: 'string' } };

const bundleOptions = { absWorkingDir: inRoot(), bundle: true, format: 'esm', target: 'es2022', logLevel: 'warning' };

const wasmBytes = (build) => statSync(inRoot(`pkg/headrace.${build}.wasm`)).size;

/** Leaves the import of these files for the time when they are needed. */
const lazyImports = {
  name: 'lazy-imports',
  setup: (build) =>
    build.onResolve({ filter: /^\.+\/(server-backend|server-engine|tabs)\.js$/ }, ({ path }) => ({
      path: `./${basename(path)}`,
      external: true,
    })),
};

/** The names of the modules' files hold a hash, and bundlers find assets only in URLs that are written out. */
const moduleUrls = {
  name: 'module-urls',
  setup(build) {
    const listOf = (name) => {
      const files = wasmFiles(inRoot('pkg'), name).filter((file) => file !== `headrace.${name}.wasm`);
      return `${name}: [${files.map((file) => `new URL('./${file}', import.meta.url)`).join()}]`;
    };
    build.onResolve({ filter: /^headrace-module-urls$/ }, ({ path }) => ({ path, namespace: 'module-urls' }));
    build.onLoad({ filter: /./, namespace: 'module-urls' }, () => ({
      contents: `export default () => ({ ${Object.keys(RUST_FLAGS).map(listOf).join()} });`,
    }));
  },
};

/** Takes transport.node.ts in the place of transport.ts. */
const nodeTransport = {
  name: 'node-transport',
  setup: (build) =>
    build.onResolve({ filter: /\/transport\.js$/ }, () => ({ path: inRoot('web/src/clickhouse/transport.node.ts') })),
};

/** Node prints the line of an uncaught error, so its files keep their lines short. */
const forNode = { platform: 'node', plugins: [nodeTransport, moduleUrls] };

async function bundleEntries(esbuild) {
  const build = (names, options) =>
    esbuild.build({
      ...bundleOptions,
      outdir: 'pkg',
      entryPoints: names.map((name) => `web/src/${name}.ts`),
      ...options,
    });
  // A page without a bundler loads these as they are.
  // No lineLimit: Vite misses an `import.meta.url` that is broken across lines.
  await build(['index', 'tabs', 'server-backend', 'server-engine'], {
    minify: true,
    plugins: [lazyImports, moduleUrls],
  });
  await build(['index.node'], forNode);
  await build(['fetch', 'react', 'kysely', 'mosaic'], { packages: 'external' });
  // It is a classic script, in a page and as a service worker.
  await build(['isolate'], { format: 'iife' });
}

async function bundleWorkers(esbuild, build, { bindings, moduleFiles }) {
  const sharedPages = build === 'mt' ? readFileSync(bindings, 'utf8').match(/initial:\s*(\d+)/)[1] : '0';
  const shared = { ...bundleOptions, alias: { 'headrace-bindings': bindings } };
  for (const [platform, suffix] of Object.entries({ browser: '', node: '.node' })) {
    await esbuild.build({
      ...shared,
      ...(platform === 'node' ? forNode : { minify: true }),
      define: { SHARED_MEMORY_PAGES: sharedPages, WASM_BYTES: String(wasmBytes(build)), MODULE_FILES: moduleFiles },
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
  const make = async (build) => bundleWorkers(esbuild, build, await buildWasm(build, quick));
  // Most of a release build runs on one core, so the two go side by side. A quick one uses all cores by itself.
  if (quick) for (const build of builds) await make(build);
  else await Promise.all(builds.map(make));
  await bundleEntries(esbuild);
  runPackage('tsc', ['-p', 'web/tsconfig.types.json']);
  for (const build of builds) console.log(`pkg/headrace.${build}.wasm: ${(wasmBytes(build) / 1e6).toFixed(2)} MB`);
}
