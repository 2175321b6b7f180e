// Fixtures of the browser tests. Each test runs on a page with cross-origin isolation, and on one without.

import { test as base } from '@playwright/test';

import { ensureFirefox } from '../../web/scripts/peers.js';
import { packageMount, serve } from '../../web/scripts/server.js';
import { inRoot } from '../../web/scripts/shell.js';
import { launchWebKit } from './webkit.js';

export { expect } from '@playwright/test';

const LAUNCHERS = {
  Firefox: async () =>
    (await import('puppeteer-core')).launch({ browser: 'firefox', executablePath: ensureFirefox(), timeout: 120_000 }),
  WebKit: launchWebKit,
};

export const test = base.extend({
  isolated: [false, { option: true }],
  /** `Firefox` or `WebKit`, in the place of Chromium. */
  otherBrowserName: [undefined, { option: true, scope: 'worker' }],

  /** Playwright drives only its own builds of those, so other drivers drive the system's. */
  otherBrowser: [
    async ({ otherBrowserName }, use) => {
      const browser = await LAUNCHERS[otherBrowserName]?.();
      await use(browser);
      await browser?.close();
    },
    { scope: 'worker' },
  ],

  /** In the other browsers, tests keep to what all drivers have: `goto`, `evaluate` and `evaluateHandle`. */
  async page({ page, otherBrowser }, use) {
    const own = await otherBrowser?.newPage();
    await use(own ?? page);
    await own?.close();
  },

  /** Opens another tab of the same browser. */
  async newTab({ context, otherBrowser }, use) {
    const tabs = [];
    await use(async () => {
      const tab = await (otherBrowser ?? context).newPage();
      tabs.push(tab);
      return tab;
    });
    for (const tab of tabs) if (!tab.isClosed()) await tab.close();
  },

  /** Starts a server that has the package and an empty page, and gives its URL. */
  async site({ isolated }, use) {
    const servers = [];
    await use(async ({ mounts = packageMount, headers } = {}) => {
      servers.push(await serve({ ...mounts, '/': mounts['/'] ?? inRoot('tests/browser/page') }, { isolated, headers }));
      return servers.at(-1).url;
    });
    for (const server of servers) server.close();
  },

  /** Runs a function in the page, on a database that was asked for two threads. */
  async withDatabase({ page, site }, use) {
    await page.goto(await site());
    const db = await page.evaluateHandle(async () => (await import('/pkg/index.js')).open({ threads: 2 }));
    await use((task, argument) => db.evaluate(task, argument));
  },
});
