// Paths of the project, and running programs. It needs no npm package, so it works on a fresh clone.

import { spawn as spawnAsync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));

export const inRoot = (...parts) => path.join(root, ...parts);

/** npm runs scripts in the project's root, and says where it was called from. */
export const fromCaller = (name) => path.resolve(process.env.INIT_CWD ?? '.', name);

export function fail(message) {
  console.error(`\n${message}`);
  process.exit(1);
}

function spawn(command, args, env, options, how = spawnSync) {
  const shell = /\.(cmd|bat)$/i.test(command);
  return how(command, args, { cwd: root, env: { ...process.env, ...env }, shell, ...options });
}

/** Prints the command, and gives what to call when it has ended. */
function announce(command, args) {
  const line = [path.basename(command), ...args].join(' ');
  console.log(`\n$ ${line}`);
  return ({ status, error }) => status === 0 || fail(`Failed: ${line}${error ? `\n${error.message}` : ''}`);
}

/** Runs a program in the project's root, and exits if it fails. */
export function run(command, args, env = {}, cwd = root) {
  announce(command, args)(spawn(command, args, env, { stdio: 'inherit', cwd }));
}

/** As `run`, but other programs may run meanwhile. */
export async function start(command, args, env = {}) {
  const [check, child] = [announce(command, args), spawn(command, args, env, { stdio: 'inherit' }, spawnAsync)];
  check(
    await once(child, 'close').then(
      ([status]) => ({ status }),
      (error) => ({ error }),
    ),
  );
}

/** What a program prints, or undefined if it is missing or fails. */
export function output(command, args, env = {}) {
  const { status, stdout } = spawn(command, args, env, { encoding: 'utf8', timeout: 900_000 });
  return status === 0 ? stdout.trim() : undefined;
}

/** The full path of the first of these programs that is on the search path. */
export function which(names, searchPath = process.env.PATH ?? '') {
  const endings = process.platform === 'win32' ? ['.exe', '.cmd', '.bat'] : [''];
  const folders = searchPath.split(path.delimiter).filter(Boolean);
  return [names]
    .flat()
    .flatMap((name) => folders.flatMap((folder) => endings.map((ending) => path.join(folder, name + ending))))
    .find(existsSync);
}

/** Runs a program from the project's npm packages. */
export function runPackage(name, args, env) {
  run(which(name, inRoot('node_modules/.bin')) ?? name, args, env);
}
