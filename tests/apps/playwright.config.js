import { defineConfig } from '@playwright/test';

import browserTests from '../browser/playwright.config.js';

export default defineConfig({ ...browserTests, projects: undefined, timeout: 600_000, globalSetup: './pack.js' });
