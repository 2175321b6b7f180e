// Packs the built package once, before the tests.

import { mkdirSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';

import { root } from '../../web/scripts/shell.js';
import { execute, INSTALLED, TARBALL } from './support.js';

export default async function pack() {
  rmSync(INSTALLED, { recursive: true, force: true });
  mkdirSync(INSTALLED);
  const printed = await execute(root, 'npm', ['pack', '--ignore-scripts', '--silent', '--pack-destination', INSTALLED]);
  renameSync(path.join(INSTALLED, printed.trim().split('\n').at(-1)), TARBALL);
}
