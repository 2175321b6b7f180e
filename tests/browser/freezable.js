// A Chromium whose tabs can be frozen. Playwright keeps every page visible, and a visible page never freezes.

import { launch } from 'puppeteer-core';

import { chromiumArguments, findChromium } from '../../web/scripts/toolchain.js';

export function launchFreezable() {
  const args = [...chromiumArguments, ...(process.getuid?.() === 0 ? ['--no-sandbox'] : [])];
  return launch({ executablePath: findChromium(), args, timeout: 120_000 });
}
