// npm runs this for an install from a git URL, which needs the package built, and for `npm ci` in a clone, which does not.

import { realpathSync } from 'node:fs';
import path from 'node:path';

import { buildPackage } from './package.js';
import { root } from './shell.js';

const caller = path.relative(realpathSync(root), realpathSync(process.env.INIT_CWD ?? root));
if (caller.startsWith('..') || path.isAbsolute(caller)) await buildPackage({ quick: !!process.env.HEADRACE_QUICK });
