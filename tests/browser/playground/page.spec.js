// The page as a whole: its examples, its grid and its layouts. UPDATE_SCREENSHOT=1 renews docs/playground.png.

import { inRoot } from '../../../web/scripts/shell.js';
import { expect, test } from './visitor.js';

async function renewScreenshot(page, visitor) {
  await page.setViewportSize({ width: 1680, height: 860 });
  await visitor.show('Pipeline');
  await visitor.button('Run').click();
  await expect(visitor.status).toHaveText(/^20 rows/);
  await page.locator('[data-name=AggregatingTransform]').first().click();
  await page.screenshot({ path: inRoot('docs/playground.png'), animations: 'disabled' });
}

test('starts with an answer, and runs every example', async ({ page, visitor, isolated }) => {
  await visitor.arrive({ hasRealFlights: true });
  // As pyarrow counts them.
  await expect(visitor.cells).toContainText(['ORD', '166341']);
  await expect(visitor.button(isolated ? /\d threads?$/ : '1 thread (not isolated)')).toBeVisible();
  if (isolated && process.env.UPDATE_SCREENSHOT) await renewScreenshot(page, visitor);

  for (const example of await page.locator('.examples button').all()) {
    await example.click();
    await expect(example).toHaveAttribute('aria-current', 'true');
    await expect(visitor.status).toHaveText(/^[1-9][\d,]* rows? /);
    await expect(page.locator('[role=gridcell], .chart svg, .processor, .step, .lane').first()).toBeVisible();
    await expect(page.getByRole('alert')).toHaveCount(0);
  }
});

test('reaches the last of a million rows, and cuts an endless result off', async ({ page, visitor }) => {
  await visitor.arrive();
  await visitor.run('SELECT number FROM numbers(1000000) ORDER BY number');
  await expect(visitor.status).toHaveText(/^1,000,000 rows/);
  const grid = page.getByRole('grid');
  await grid.evaluate((element) => element.scrollTo(0, element.scrollHeight));
  await expect(visitor.cells.getByText('999999')).toBeInViewport();
  expect(await visitor.cells.count()).toBeLessThan(100);
  await grid.press('ControlOrMeta+Home');
  await grid.press('ArrowDown');
  await expect(page.getByRole('gridcell', { selected: true })).toHaveText('1');

  await visitor.run('SELECT number FROM system.numbers');
  await expect(visitor.status).toHaveText(/^The first 5,\d{3},\d{3} rows/);
});

test('fits a phone, with the views in reach of the keyboard', async ({ page, visitor }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  await visitor.arrive();
  await page.getByRole('tab', { name: 'Table' }).focus();
  for (const name of ['Chart', 'Syntax', 'Plan', 'Pipeline', 'Timeline', 'Table']) {
    await page.keyboard.press('ArrowRight');
    await expect(page.getByRole('tab', { name, selected: true })).toBeInViewport({ ratio: 1 });
    await expect(page.getByRole('tabpanel', { name })).toBeInViewport({ ratio: 1 });
  }
  await expect(visitor.tables.first()).toBeHidden();
  await visitor.button('Tables and examples').click();
  await page.getByRole('button', { name: 'Longest dry spells' }).click();
  await expect(visitor.status).toHaveText(/^8 rows/);
  await expect(visitor.tables.first()).toBeHidden();
});
