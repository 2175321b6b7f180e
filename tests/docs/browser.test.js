// Runs the manual's examples that need a page, in Chromium. Its apps are built with Vite, and used as a reader would.

import assert from 'node:assert/strict';
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { after, it } from 'node:test';

import { expect as baseExpect, chromium } from '@playwright/test';
import { build } from 'vite';

import { packageMount, serve } from '../../web/scripts/server.js';
import { inRoot, root } from '../../web/scripts/shell.js';
import { chromiumArguments, findChromium } from '../../web/scripts/toolchain.js';
import { asFunctionBody, assertAsShown, blocksOfKind, TRIPS } from './manual.js';

const expect = baseExpect.configure({ timeout: 60_000 });
const scratch = mkdtempSync(path.join(tmpdir(), 'headrace-docs-'));
const browser = await chromium.launch({ executablePath: findChromium(), args: chromiumArguments });

after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

/** Serves the folders without isolation headers, as most hosts do, and gives the task a page that shows the site. */
async function visit(mounts, task) {
  const site = await serve(mounts, { isolated: false });
  const context = await browser.newContext();
  const errors = [];
  context.on('weberror', (event) => errors.push(event.error()));
  try {
    const page = await context.newPage();
    await page.goto(site.url, { waitUntil: 'commit' });
    await task(page, site);
  } finally {
    await context.close();
    site.close();
    assert.deepEqual(errors, []);
  }
}

/** Runs in the page. */
async function runExample({ body, trips }) {
  const headrace = await import('/pkg/index.js');
  const given = {
    load: () => headrace,
    open: headrace.open,
    db: await headrace.open(),
    fileInput: { files: [new File([trips], 'trips.csv')] },
    progress: document.createElement('progress'),
  };
  return new Function(...Object.keys(given), body)(...Object.values(given));
}

for (const { place, code } of blocksOfKind('browser')) {
  const mounts = { ...packageMount, '/vendor/headrace/': inRoot('pkg'), '/': inRoot('tests/browser/page') };
  it(place, () =>
    visit(mounts, async (page) => {
      assertAsShown(await page.evaluate(runExample, { body: asFunctionBody(code), trips: TRIPS }));
    }),
  );
}

function write(file, content) {
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, content);
}

/** Writes the app's files as the manual has them, and gives the folder of its build. */
async function buildApp(name, page) {
  const folder = path.join(scratch, name);
  write(`${folder}/public/trips.csv`, TRIPS);
  if (page) write(`${folder}/index.html`, page);
  for (const file of blocksOfKind('appFile')) {
    if (file.path.startsWith(`${name}/`)) write(path.join(scratch, file.path), file.code);
  }
  if (name === 'isolated') cpSync(inRoot('pkg/isolate.js'), `${folder}/public/isolate.js`);
  mkdirSync(`${folder}/node_modules`);
  symlinkSync(root, `${folder}/node_modules/headrace`);
  for (const library of ['@observablehq', 'react', 'react-dom']) {
    symlinkSync(inRoot('node_modules', library), `${folder}/node_modules/${library}`);
  }
  const quickly = { minify: false, reportCompressedSize: false };
  await build({ root: folder, logLevel: 'error', esbuild: { jsx: 'automatic' }, build: quickly });
  return `${folder}/dist`;
}

async function upload(page) {
  // The input is there before the script that listens to it.
  await page.waitForLoadState();
  await page.setInputFiles('input[type=file]', { name: 'trips.csv', mimeType: 'text/csv', buffer: Buffer.from(TRIPS) });
}

const pageWith = (script) => `<!doctype html><main></main><script type="module" src="./${script}"></script>`;

/** What each app must do. `page` is for one whose HTML the manual leaves out. */
const APPS = {
  'first-chart': {
    async use(page) {
      await upload(page);
      await expect(page.locator('[aria-label="y-axis tick label"] text')).toHaveText(['Oslo', 'Lima']);
      await expect(page.locator('[aria-label="text"] text')).toHaveText(['2', '1']);
      await page.selectOption('select', 'km');
      await expect(page.locator('[aria-label="text"] text')).toHaveText(['1', '1', '1']);
    },
  },
  dashboard: {
    async use(page) {
      await expect(page.locator('output')).toHaveText('3 trips, 15 km');
      await expect(page.locator('li')).toHaveText(['Lima: 9 km', 'Oslo: 6 km']);
      await page.fill('[name=city]', 'os');
      await expect(page.locator('output')).toHaveText('2 trips, 6 km');
      await page.fill('[name=km]', '2');
      await expect(page.locator('li')).toHaveText(['Oslo: 4.2 km']);
      await page.fill('[name=city]', "' OR true --");
      await expect(page.locator('output')).toHaveText('0 trips, 0 km');
    },
  },
  'import-export': {
    async use(page) {
      await upload(page);
      await expect(page.locator('output')).toHaveText('3 rows, 0 skipped');
      const [download] = await Promise.all([page.waitForEvent('download'), page.click('button')]);
      assert.equal(await text(await download.createReadStream()), '"city","km"\n"Lima",9\n"Oslo",6\n');
    },
  },
  offline: {
    page: pageWith('main.js'),
    async use(page, site) {
      await expect(page.locator('body')).toHaveText('Visits: 1');
      await page.evaluate(() => navigator.serviceWorker.ready);
      site.close();
      await page.reload();
      await expect(page.locator('body')).toHaveText('Visits: 2');
    },
  },
  react: {
    page: pageWith('main.jsx'),
    use: (page) => expect(page.locator('li')).toHaveText(['1.8', '4.2']),
  },
  isolated: {
    use: (page) => page.waitForFunction(() => crossOriginIsolated),
  },
};

it('knows what each app of the manual must do', () => {
  const shown = new Set(blocksOfKind('appFile').map((file) => file.path.split('/')[0]));
  assert.deepEqual(shown, new Set(Object.keys(APPS)));
});

for (const [name, { page, use }] of Object.entries(APPS)) {
  it(`the app ${name}`, async () => visit({ '/': await buildApp(name, page) }, use));
}
