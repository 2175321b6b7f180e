// Copies of the apps in fixtures/, with the package installed as a user would. They lie under this folder, so that they
// find its bundlers.

import { execFile } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';

import { inRoot, which } from '../../web/scripts/shell.js';

export const INSTALLED = inRoot('tests/apps/installed');
export const TARBALL = path.join(INSTALLED, 'headrace.tgz');

const PATH = [inRoot('node_modules/.bin'), inRoot('tests/apps/node_modules/.bin'), process.env.PATH].join(
  path.delimiter,
);

/** Gives what a program prints, or throws with it. */
export async function execute(cwd, program, args, env = {}) {
  const options = { cwd, env: { ...process.env, PATH, ...env } };
  try {
    return (await promisify(execFile)(which(program, PATH) ?? program, args, options)).stdout;
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`, { cause: error });
  }
}

/** Gives the app's folder. */
export async function installApp(fixture, { name = fixture, from = TARBALL, env } = {}) {
  const folder = path.join(INSTALLED, name);
  cpSync(inRoot('tests/apps/fixtures', fixture), folder, { recursive: true });
  writeFileSync(path.join(folder, 'package.json'), JSON.stringify({ private: true, type: 'module' }));
  await execute(
    folder,
    'npm',
    ['install', '--no-audit', '--no-fund', '--no-package-lock', '--prefer-offline', from],
    env,
  );
  return folder;
}

/** Only a quick build keeps the names of its functions. */
export function isQuickBuild() {
  const module = new WebAssembly.Module(readFileSync(inRoot('pkg/headrace.st.wasm')));
  return WebAssembly.Module.customSections(module, 'name').length > 0;
}
