// Fixtures of the browser tests. Each test runs on a page with cross-origin isolation, and on one without.

import { test as base } from '@playwright/test';

import { packageMount, serve } from '../../web/scripts/server.js';
import { inRoot } from '../../web/scripts/shell.js';

export { expect } from '@playwright/test';

export const test = base.extend({
  isolated: [false, { option: true }],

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
