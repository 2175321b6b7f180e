import { defineConfig } from '@playwright/test';

import { inRoot } from '../../web/scripts/shell.js';
import { chromiumArguments, findChromium } from '../../web/scripts/toolchain.js';

const CORE = ['queries.spec.js', 'responsiveness.spec.js', 'modules.spec.js'];
const WITHOUT_HEADERS = ['examples.spec.js', 'react.spec.js'];

const projectsOf = (otherBrowserName, testMatch) =>
  [true, false].map((isolated) => ({
    name: `${otherBrowserName}, ${isolated ? '' : 'not '}isolated`,
    use: { isolated, otherBrowserName },
    testMatch,
    testIgnore: 'playground/**',
  }));

export default defineConfig({
  outputDir: inRoot('target/playwright'),
  reporter: 'list',
  workers: 1,
  timeout: 120_000,
  expect: { timeout: 30_000 },
  forbidOnly: !!process.env.CI,
  use: { launchOptions: { executablePath: findChromium(), args: chromiumArguments } },
  projects: [
    { name: 'isolated', use: { isolated: true }, testIgnore: WITHOUT_HEADERS },
    { name: 'not isolated', use: { isolated: false } },
    ...projectsOf('Firefox', [...CORE, 'tabs.spec.js']),
    // It has no OPFS, and so no tabs that share a database.
    ...(process.platform === 'linux'
      ? projectsOf('WebKit', [...CORE, 'files.spec.js', 'robustness.spec.js', 'storage.spec.js'])
      : []),
  ],
});
