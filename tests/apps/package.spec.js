// The package itself: how it installs, its declarations and its size.

import { readFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { brotliCompress } from 'node:zlib';

import { expect, test } from '@playwright/test';

import { inRoot, root } from '../../web/scripts/shell.js';
import { execute, installApp, INSTALLED, isQuickBuild, TARBALL } from './support.js';

test('runs in Node, and the process ends by itself', async () => {
  expect(await execute(await installApp('node'), process.execPath, ['main.js'])).toBe('42 on 2\n');
});

test('has declarations that a strict app compiles with', async () => {
  const flags = ['--noEmit', '--strict', '--module', 'nodenext', '--target', 'es2022', '--typeRoots', 'none'];
  expect(await execute(await installApp('node', { name: 'types' }), 'tsc', [...flags, 'types.ts'])).toBe('');
});

test('installs from a git URL', async () => {
  const repository = path.join(INSTALLED, 'headrace.git');
  const git = (...args) => execute(root, 'git', ['--git-dir', repository, '--work-tree', root, ...args]);
  await git('init');
  await git('add', '--all');
  await git(
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.com',
    'commit',
    '--no-gpg-sign',
    '--no-verify',
    '-m',
    'The working tree',
  );
  // The install builds the package, and finds the wasm of these sources in the cache.
  const env = { HEADRACE_NO_COMPILE: '1', HEADRACE_QUICK: isQuickBuild() ? '1' : '' };
  const app = await installApp('node', { name: 'git', from: `git+${pathToFileURL(repository)}`, env });
  expect(await execute(app, process.execPath, ['main.js'])).toBe('42 on 2\n');
});

test('passes publint', async () => {
  expect(await execute(INSTALLED, 'publint', ['run', TARBALL, '--strict'])).toContain('All good');
});

test('passes attw', async () => {
  expect(await execute(INSTALLED, 'attw', [TARBALL, '--profile', 'esm-only'])).toContain('node16 (from ESM)');
});

async function compressedSize(name) {
  const { length } = await promisify(brotliCompress)(readFileSync(inRoot('pkg', name)));
  console.log(`${name}: ${length} bytes after brotli`);
  return length;
}

test('has at most 32 KB of JavaScript for a page to load, after brotli', async () => {
  const files = ['index.js', 'worker.st.js', 'worker.mt.js'];
  const [entry, ...workers] = await Promise.all(files.map(compressedSize));
  expect(entry + Math.max(...workers)).toBeLessThanOrEqual(32_000);
});

test('has at most 16 KB in the place of the worker and the engine, for a server', async () => {
  expect(await compressedSize('server-backend.js')).toBeLessThanOrEqual(16_000);
});

test('has at most 5 KB more for a persistent database', async () => {
  expect(await compressedSize('tabs.js')).toBeLessThanOrEqual(5000);
});
