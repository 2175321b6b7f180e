// Compiles the playground and serves it beside the package and its data.

import { packageMount, serve } from './server.js';
import { inRoot } from './shell.js';

export async function servePlayground(options) {
  const esbuild = await import('esbuild');
  const outdir = inRoot('target/playground');
  const entryPoints = [inRoot('web/playground/main.ts')];
  await esbuild.build({ entryPoints, outdir, bundle: true, format: 'esm', external: ['headrace'] });
  const data = inRoot('node_modules/vega-datasets/data');
  return serve({ ...packageMount, '/app/': outdir, '/data/': data, '/': inRoot('web/playground') }, options);
}
