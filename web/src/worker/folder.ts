// A persistent database in a folder, in Node.

import * as fs from 'node:fs';
import { join } from 'node:path';

import { lock } from './folder-lock.js';
import { type Store, STORE_FILES } from './store.js';

export function openFolderStore(folder: string): Store {
  fs.mkdirSync(folder, { recursive: true });
  const [release, descriptors] = [lock(folder), new Array<number>()];
  function close(): void {
    for (const descriptor of descriptors) fs.closeSync(descriptor);
    release();
  }
  try {
    const { O_CREAT, O_RDWR } = fs.constants;
    for (const file of STORE_FILES) descriptors.push(fs.openSync(join(folder, file), O_RDWR | O_CREAT));
    // The names of new files last only once their folder is flushed, which Windows neither needs nor allows.
    if (process.platform !== 'win32') fs.fsyncSync(descriptors[descriptors.push(fs.openSync(folder, 'r')) - 1]);
  } catch (thrown) {
    close();
    throw thrown;
  }
  return { files: descriptors.slice(0, STORE_FILES.length), close };
}

/** Files that are not the database's stay, and so then does the folder. */
export function deleteFolderStore(folder: string): void {
  if (!fs.existsSync(folder)) return;
  const release = lock(folder);
  try {
    for (const file of STORE_FILES) fs.rmSync(join(folder, file), { force: true });
  } finally {
    release();
  }
  if (fs.readdirSync(folder).length === 0 && !fs.lstatSync(folder).isSymbolicLink()) fs.rmdirSync(folder);
}
