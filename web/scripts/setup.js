// npm run setup: installs everything that the build and the tests need.

import { ensurePeers } from './peers.js';
import { ensureTestTools } from './toolchain.js';

ensureTestTools();
ensurePeers();
console.log('The toolchain is ready.');
