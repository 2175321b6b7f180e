// npm run example:NAME -- [--port N] [--quick]: builds the package and an example, and serves that.

import { parseArgs } from 'node:util';
import { buildExample, EXAMPLES } from './examples.js';
import { buildOptions, buildPackage } from './package.js';
import { serve } from './server.js';
import { fail } from './shell.js';

const { values, positionals } = parseArgs({
  options: { ...buildOptions, port: { type: 'string' } },
  allowPositionals: true,
});
const [name] = positionals;
if (!EXAMPLES.includes(name)) fail(`The examples are ${EXAMPLES.join(' and ')}`);
// Each has a port of its own, since a service worker stays with its origin.
const port = Number(values.port ?? 8124 + EXAMPLES.indexOf(name));

await buildPackage(values);
const { url } = await serve({ '/': await buildExample(name) }, { port, isolated: false }).catch((error) =>
  fail(error.code === 'EADDRINUSE' ? `Port ${port} is taken. Choose another with -- --port` : error.message),
);
console.log(`\nThe example is at ${url}`);
