// The entry for Node.

import { availableParallelism, totalmem } from 'node:os';
import { resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

import type { Database } from './client/database.js';
import { openOn, type OpenOptions } from './client/open.js';
import { startWorker } from './node-worker.js';

export * from './api.js';

export function open(options: OpenOptions = {}): Promise<Database> {
  const { assetsUrl } = options;
  const isPath = typeof assetsUrl === 'string' && !assetsUrl.startsWith('file:');
  return openOn(
    { ...options, assetsUrl: isPath ? pathToFileURL(assetsUrl) : assetsUrl },
    {
      cores: availableParallelism(),
      memoryBytes: Math.min(totalmem(), process.constrainedMemory() || Infinity),
      startWorker,
      pathOf: (source) => (/^file:/i.test(String(source)) ? fileURLToPath(source) : resolve(String(source))),
      files: {
        st: {
          worker: new URL('./worker.st.node.js', import.meta.url),
          wasm: new URL('./headrace.st.wasm', import.meta.url),
        },
        mt: {
          worker: new URL('./worker.mt.node.js', import.meta.url),
          wasm: new URL('./headrace.mt.wasm', import.meta.url),
        },
      },
    },
  );
}
