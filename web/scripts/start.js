// npm start -- [--port N] [--no-isolation] [--quick]: builds the package and serves the playground.

import { parseArgs } from 'node:util';

import { buildOptions, buildPackage } from './package.js';
import { buildPlayground, servePlayground } from './playground.js';
import { fail } from './shell.js';

const port = { type: 'string', default: process.env.PORT ?? '8123' };
const { values } = parseArgs({ options: { ...buildOptions, port, 'no-isolation': { type: 'boolean' } } });

await buildPackage(values);
await buildPlayground();
try {
  const { url } = await servePlayground({ port: Number(values.port), isolated: !values['no-isolation'] });
  console.log(`\nThe playground is at ${url}`);
} catch (error) {
  if (error.code !== 'EADDRINUSE') throw error;
  fail(`Port ${values.port} is taken. Choose another: npm start -- --port 0`);
}
