// npm run lint: formatting, lints and types, of Rust and of JavaScript.

import { run, runPackage } from './shell.js';
import { ensurePackages, nativeCargo } from './toolchain.js';

ensurePackages();
const cargo = nativeCargo();
run(cargo, ['fmt', '--all', '--check']);
runPackage('prettier', ['--check', '**/*.{js,ts,tsx,css,html}']);
for (const project of ['web', 'examples']) runPackage('tsc', ['-p', project]);
runPackage('eslint', ['--max-warnings', '0', '.']);
run(cargo, ['clippy', '--workspace', '--all-targets', '--', '-D', 'warnings']);
