import { defineConfig } from 'vite';

import { inRoot } from '../scripts/shell.js';

export default defineConfig({
  // Relative, so that the site works in any folder of any host.
  base: './',
  resolve: { alias: { headrace: inRoot('pkg/index.js') } },
  build: {
    outDir: inRoot('target/playground'),
    emptyOutDir: true,
    target: 'es2022',
    // The page's content security policy allows no font or worker in a data: URL.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 1200,
    reportCompressedSize: false,
  },
});
