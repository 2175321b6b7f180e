// npm run setup: installs everything that the build and the tests need.

import { ensureTestTools } from './toolchain.js';

ensureTestTools();
console.log('The toolchain is ready.');
