// The entry for Node.

import { availableParallelism, totalmem } from 'node:os';
import { resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

import moduleUrls from 'headrace-module-urls';

import type { Database } from './client/database.js';
import { deleteOn, openOn, type OpenOptions } from './client/open.js';
import { startWorker } from './node-worker.js';
import { deleteFolderStore } from './worker/folder.js';

export * from './api.js';

const pathOf = (source: string | URL) =>
  /^file:/i.test(String(source)) ? fileURLToPath(source) : resolve(String(source));

/** Removes the persistent database in this folder, if there is one. It must not be open. */
export function deleteDatabase(path: string): Promise<void> {
  return deleteOn(path, { pathOf }, deleteFolderStore);
}

export function open(options: OpenOptions = {}): Promise<Database> {
  const { assetsUrl } = options;
  const isPath = typeof assetsUrl === 'string' && !assetsUrl.startsWith('file:');
  return openOn(
    { ...options, assetsUrl: isPath ? pathToFileURL(assetsUrl) : assetsUrl },
    {
      cores: availableParallelism(),
      memoryBytes: Math.min(totalmem(), process.constrainedMemory() || Infinity),
      startWorker,
      pathOf,
      files: {
        st: {
          worker: new URL('./worker.st.node.js', import.meta.url),
          wasm: new URL('./headrace.st.wasm', import.meta.url),
          modules: moduleUrls().st,
        },
        mt: {
          worker: new URL('./worker.mt.node.js', import.meta.url),
          wasm: new URL('./headrace.mt.wasm', import.meta.url),
          modules: moduleUrls().mt,
        },
      },
    },
  );
}
