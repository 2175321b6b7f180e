// A Chromium whose tabs can be frozen. Playwright keeps every page visible, and a visible page never freezes.

import { launch } from 'puppeteer-core';

import { driverArguments, findChromium } from '../../web/scripts/toolchain.js';

export function launchFreezable() {
  return launch({ executablePath: findChromium(), args: driverArguments, timeout: 120_000 });
}
