import { defineConfig } from '@playwright/test';

import { inRoot } from '../../web/scripts/shell.js';
import { chromiumArguments, findChromium } from '../../web/scripts/toolchain.js';

const CORE = ['queries.spec.js', 'responsiveness.spec.js', 'tabs.spec.js'];

export default defineConfig({
  outputDir: inRoot('target/playwright'),
  reporter: 'list',
  workers: 1,
  timeout: 120_000,
  expect: { timeout: 30_000 },
  forbidOnly: !!process.env.CI,
  use: { launchOptions: { executablePath: findChromium(), args: chromiumArguments } },
  projects: [
    { name: 'isolated', use: { isolated: true } },
    { name: 'not isolated', use: { isolated: false } },
    { name: 'Firefox, isolated', use: { isolated: true, inFirefox: true }, testMatch: CORE },
    { name: 'Firefox, not isolated', use: { isolated: false, inFirefox: true }, testMatch: CORE },
  ],
});
