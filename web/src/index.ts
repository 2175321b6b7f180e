// The entry for browsers.

import moduleUrls from 'headrace-module-urls';

import { startWorker } from './browser-worker.js';
import type { Database } from './client/database.js';
import { deleteOn, openOn, type OpenOptions } from './client/open.js';

import { viteAssets } from './vite.js';

export * from './api.js';

/** Next.js makes each of the URLs below an object that holds only a path. */
const absolute = (url: URL) => new URL(url.href, location.href);

/** Only Chromium tells. A phone ends a page that takes too much, without an error, so the guess for one is low. */
function deviceGibibytes(): number {
  return (navigator as { deviceMemory?: number }).deviceMemory ?? (/Mobi|Android/.test(navigator.userAgent) ? 2 : 8);
}

/** Starts a database in a worker, or joins a persistent one that is open already. */
export async function open(options: OpenOptions = {}): Promise<Database> {
  const assetsUrl = options.assetsUrl ?? (await viteAssets(import.meta.url));
  return openOn(
    { ...options, assetsUrl },
    {
      cores: navigator.hardwareConcurrency,
      memoryBytes: deviceGibibytes() * 2 ** 30,
      whyOneThread: globalThis.crossOriginIsolated
        ? undefined
        : 'The page is not cross-origin isolated, so workers cannot share memory',
      startWorker,
      // Bundlers find assets only in URLs that are written out.
      files: {
        st: {
          worker: absolute(new URL('./worker.st.js', import.meta.url)),
          wasm: absolute(new URL('./headrace.st.wasm', import.meta.url)),
          modules: moduleUrls().st.map(absolute),
        },
        mt: {
          worker: absolute(new URL('./worker.mt.js', import.meta.url)),
          wasm: absolute(new URL('./headrace.mt.wasm', import.meta.url)),
          modules: moduleUrls().mt.map(absolute),
        },
      },
    },
  );
}

/** Removes a persistent database, if there is one of this name. It must not be open in any tab. */
export function deleteDatabase(name: string): Promise<void> {
  return deleteOn(name, {}, async (name) => (await import('./tabs.js')).deleteFromOpfs(name));
}
