// Builds the apps in examples/ around pkg/.

import { readFileSync } from 'node:fs';
import { inRoot } from './shell.js';

/** The files that must lie beside each app's page, given the names of those that Vite made. */
const BESIDE = {
  dashboard: () => ({ 'isolate.js': readFileSync(inRoot('pkg/isolate.js')) }),
  notes(built) {
    const needed = built.filter((name) => !/\.mt-|server-/.test(name));
    return {
      'offline.js': `const FILES = ${JSON.stringify(needed)};\n${readFileSync(inRoot('examples/notes/offline.js'))}`,
    };
  },
};

export const EXAMPLES = Object.keys(BESIDE);

/** Gives the folder of the built app. */
export async function buildExample(name) {
  const { build } = await import('vite');
  const outDir = inRoot('target/examples', name);
  const besidePage = {
    name: 'beside-page',
    generateBundle(_, bundle) {
      for (const [fileName, source] of Object.entries(BESIDE[name](Object.keys(bundle))))
        this.emitFile({ type: 'asset', fileName, source });
    },
  };
  await build({
    root: inRoot('examples', name),
    base: './',
    configFile: false,
    logLevel: 'error',
    plugins: [besidePage],
    resolve: {
      alias: [
        { find: /^headrace$/, replacement: inRoot('pkg/index.js') },
        { find: /^headrace\/(\w+)$/, replacement: inRoot('pkg/$1.js') },
      ],
    },
    build: { outDir, emptyOutDir: true, target: 'es2022', reportCompressedSize: false },
  });
  return outDir;
}
