// Builds the playground's static site around pkg/, and serves it.

import { serve } from './server.js';
import { inRoot } from './shell.js';

export async function buildPlayground() {
  const { build } = await import('vite');
  await build({ root: inRoot('web/playground'), logLevel: 'warn' });
}

export function servePlayground(options) {
  return serve({ '/': inRoot('target/playground') }, options);
}
