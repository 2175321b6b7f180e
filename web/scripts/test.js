// npm test -- [rust] [wasm] [node] [browser] [servers] [docs] [apps] [--quick] [--no-build]: runs these suites, or all of them.

import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';

import { buildOptions, buildPackage } from './package.js';
import { ensurePeers } from './peers.js';
import { fail, inRoot, run, runPackage, which } from './shell.js';
import { cEnv, driverArguments, ensureTestTools, findChromium, nativeCargo, tool, wasmEnv } from './toolchain.js';

function testBindings() {
  const folder = inRoot('target/wasm-test');
  mkdirSync(folder, { recursive: true });
  writeFileSync(
    `${folder}/webdriver.json`,
    JSON.stringify({ 'goog:chromeOptions': { binary: findChromium(), args: driverArguments } }),
  );
  // Without a driver on PATH, wasm-pack downloads one.
  const driver = which('chromedriver');
  const driverFlags = driver ? ['--mode', 'no-install', '--chromedriver', driver] : [];
  run(tool('wasm-pack'), ['test', '--headless', '--chrome', ...driverFlags, 'crate/wasm'], {
    ...wasmEnv,
    ...cEnv(false),
    CARGO_TARGET_DIR: folder,
    WASM_BINDGEN_TEST_WEBDRIVER_JSON: `${folder}/webdriver.json`,
    WASM_BINDGEN_TEST_TIMEOUT: '120',
  });
}

function testInNode(folder) {
  const files = readdirSync(inRoot('tests', folder)).filter((name) => name.endsWith('.test.js'));
  const flags = ['--test', '--test-reporter=spec', '--test-timeout=300000'];
  run(process.execPath, [...flags, ...files.map((name) => `tests/${folder}/${name}`)]);
}

const testWithPlaywright = (folder) => runPackage('playwright', ['test', '--config', `tests/${folder}`]);

const suites = {
  rust: () => run(nativeCargo(), ['test', '--workspace', '--no-fail-fast']),
  wasm: testBindings,
  node: () => testInNode('node'),
  browser: () => testWithPlaywright('browser'),
  servers: () => testInNode('servers'),
  docs: () => testInNode('docs'),
  apps: () => testWithPlaywright('apps'),
};

const options = { quick: buildOptions.quick, 'no-build': { type: 'boolean' } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const chosen = positionals.length > 0 ? positionals : Object.keys(suites);
for (const name of chosen) if (!suites[name]) fail(`The suites are ${Object.keys(suites).join(', ')}; not ${name}`);

ensureTestTools();
ensurePeers(chosen);
let isBuilt = values['no-build'];
for (const name of chosen) {
  if (!isBuilt && !['rust', 'wasm'].includes(name)) {
    await buildPackage(values);
    isBuilt = true;
  }
  suites[name]();
}
console.log(`\nPassed: ${chosen.join(', ')}`);
