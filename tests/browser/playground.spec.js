// The playground, used as a visitor would. With UPDATE_SCREENSHOT=1 it also renews docs/playground.png.

import { servePlayground } from '../../web/scripts/playground.js';
import { inRoot } from '../../web/scripts/shell.js';
import { expect, test } from './support.js';

let server;

test.beforeEach(async ({ page, isolated }) => {
  server = await servePlayground({ isolated });
  await page.goto(server.url);
  await expect(page.getByRole('status')).toHaveText(/^12 rows/, { timeout: 60_000 });
});

test.afterEach(() => server.close());

async function run(page, sql) {
  await page.getByLabel('SQL').fill(sql);
  await page.getByLabel('SQL').press('Control+Enter');
}

test('answers a GROUP BY over the flights', async ({ page, isolated }) => {
  await page.getByRole('button', { name: 'Run' }).click();
  await expect(page.getByRole('status')).toHaveText(/^12 rows .* from 3,000,000 rows read/);
  // As pyarrow counts them.
  await expect(page.locator('#result td').nth(0)).toHaveText('ORD');
  await expect(page.locator('#result td').nth(1)).toHaveText('166341');
  await expect(page.locator('#tables summary')).toHaveText(['airports', 'flights']);
  if (isolated && process.env.UPDATE_SCREENSHOT) await page.screenshot({ path: inRoot('docs/playground.png') });
});

test('runs every example, and cancels the endless one', async ({ page }) => {
  for (const example of await page.locator('#examples button').all()) {
    await example.click();
    if ((await example.textContent()).includes('endless')) {
      await expect(page.getByRole('status')).toHaveText(/^Running: read/);
      await page.getByRole('button', { name: 'Cancel', exact: true }).click();
      await expect(page.getByRole('status')).toHaveText('Cancelled');
    } else {
      await expect(page.getByRole('status')).toHaveText(/^[1-9]\d* rows? in/);
    }
  }
});

test('shows errors, and the start of an endless result', async ({ page }) => {
  await run(page, 'SELECT orign FROM flights');
  await expect(page.getByRole('alert')).toContainText('Did you mean origin?');
  await run(page, 'SELECT number FROM system.numbers');
  await expect(page.getByRole('status')).toHaveText(/^The first 1,000 rows/);
  await expect(page.getByRole('alert')).toBeHidden();
});

test("makes a table of the visitor's file", async ({ page }) => {
  const file = { name: '2024 pets.csv', mimeType: 'text/csv', buffer: Buffer.from('name,legs\n<b>Rex</b>,4\n') };
  await page.getByLabel('Add a file').setInputFiles(file);
  await expect(page.locator('#result td')).toHaveText(['<b>Rex</b>', '4']);
});
