// A page in Chromium that can import the package from /pkg/ and the tests from /tests/.

import { chromium } from '@playwright/test';

import { packageMount, serve } from '../../web/scripts/server.js';
import { inRoot } from '../../web/scripts/shell.js';
import { chromiumArguments, findChromium } from '../../web/scripts/toolchain.js';

export const mounts = { ...packageMount, '/tests/': inRoot('tests'), '/': inRoot('tests/browser/page') };

/** Gives what `task` gives. It runs in the page. */
export async function inPage({ isolated }, task, argument) {
  const server = await serve(mounts, { isolated });
  const browser = await chromium.launch({ executablePath: findChromium(), args: chromiumArguments });
  try {
    const page = await browser.newPage();
    await page.goto(server.url);
    return await page.evaluate(task, argument);
  } finally {
    await browser.close();
    server.close();
  }
}
