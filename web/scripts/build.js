// npm run build -- [--quick] [--only st|mt]

import { parseArgs } from 'node:util';

import { buildOptions, buildPackage } from './package.js';

await buildPackage(parseArgs({ options: buildOptions }).values);
