// The apps in examples/, as their users meet them, on a host that sets no headers.

import { expect, test } from '@playwright/test';
import { buildExample } from '../../web/scripts/examples.js';
import { serve } from '../../web/scripts/server.js';

const serveExample = async (name) => serve({ '/': await buildExample(name) }, { isolated: false });

test('the dashboard isolates itself, and a brush filters the other charts', async ({ page }) => {
  const [server, problems, fetched] = [await serveExample('dashboard'), [], []];
  page.on('pageerror', (error) => problems.push(error.message));
  page.context().on('request', (request) => fetched.push(request.url()));
  try {
    await page.goto(`${server.url}/?rows=100000`);
    await expect.poll(() => page.evaluate(() => crossOriginIsolated).catch(() => false)).toBe(true);
    await expect(page.locator('output')).toHaveText('100,000 flights');
    await expect(page.locator('.interval-x')).toHaveCount(4);
    expect(fetched.some((url) => /headrace\.mt.*\.wasm/.test(url))).toBe(true);

    const barsOf = (chart) => page.locator('.plot').nth(chart).locator('[aria-label=rect]').innerHTML();
    const before = [await barsOf(0), await barsOf(1)];
    const { x, y } = await page.locator('.interval-x .overlay').nth(1).boundingBox();
    await page.mouse.move(x + 40, y + 50);
    await page.mouse.down();
    await page.mouse.move(x + 140, y + 50, { steps: 4 });
    await page.mouse.up();
    // The hours are spread evenly, and a hundred pixels are about a quarter of them.
    await expect(page.locator('output')).toHaveText(/^2\d,\d{3} flights$/);
    await expect.poll(() => barsOf(0)).not.toBe(before[0]);
    expect(await barsOf(1)).toBe(before[1]);
    expect(problems).toEqual([]);
  } finally {
    server.close();
  }
});

test('the notes are live in every tab, and are there again without a network', async ({ page, context }) => {
  const server = await serveExample('notes');
  const add = async (tab, text) => {
    await tab.getByLabel('New note').fill(text);
    await tab.getByRole('button', { name: 'Add' }).click();
    await expect(tab.getByLabel('New note')).toHaveValue('');
  };
  const odd = "100% <b>it's</b> C:\\temp";
  try {
    await page.goto(server.url);
    await add(page, 'Buy tea');
    const other = await context.newPage();
    await other.goto(server.url);
    await add(other, odd);
    await other.getByLabel('Buy tea').click();
    await expect(page.locator('li label')).toHaveText([odd, 'Buy tea']);
    await expect(page.getByLabel('Buy tea')).toBeChecked();
    await other.close();
    await page.evaluate(() => navigator.serviceWorker.ready);
  } finally {
    server.close();
  }

  await page.reload();
  await add(page, 'Written offline');
  await expect(page.locator('li label')).toHaveText(['Written offline', odd, 'Buy tea']);
  await page.getByLabel('Search').fill('%');
  await expect(page.locator('li label')).toHaveText([odd]);
  await page.getByRole('button', { name: 'Delete' }).click();
  await expect(page.getByText('No note has that.')).toBeVisible();
});
