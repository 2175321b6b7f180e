// Tables that change, and tables that outlast the page.

import { expect, test } from './visitor.js';

test.beforeEach(({ visitor }) => visitor.arrive());

test('a live result follows a materialized view', async ({ page, visitor }) => {
  await page.getByRole('button', { name: 'A live departures board' }).click();
  await expect(visitor.button('Live')).toHaveAttribute('aria-pressed', 'true');
  await visitor.show('Table');
  const mostLate = async () => Number(await visitor.cells.nth(1).textContent());
  const first = await mostLate();
  await expect.poll(mostLate).toBeGreaterThan(first);
  await visitor.button('Stop').click();

  await visitor.run('SELECT (SELECT sum(late) FROM departure_totals) = countIf(delay > 15) FROM departures');
  await expect(visitor.cells).toHaveText(['true']);
});

test('keeps tables across reloads, until that is switched off', async ({ page, visitor }) => {
  const keeping = page.getByRole('switch', { name: 'Keep tables across reloads' });
  async function switchKeeping() {
    await keeping.click();
    await expect(keeping).toHaveAttribute('aria-busy', 'false');
  }
  await visitor.run('DROP TABLE flights; CREATE TABLE early ENGINE = Memory AS SELECT 1 AS n');
  await expect(visitor.tables).toHaveText(['airports', 'early', 'weather']);
  await switchKeeping();
  await visitor.drop('late.csv', 'n,m\n2,3\n');
  await expect(visitor.cells).toHaveText(['2', '3']);

  await page.reload();
  await expect(keeping).toBeChecked();
  await visitor.run('SELECT early.n, late.n FROM early, late');
  await expect(visitor.cells).toHaveText(['1', '2']);

  await switchKeeping();
  await expect(visitor.tables).toHaveText(['airports', 'early', 'late', 'weather']);
  await page.reload();
  await expect(visitor.tables).toHaveText(['airports', 'flights', 'weather']);
});

test('two tabs share the kept tables', async ({ page, visitor }) => {
  const keeping = page.getByRole('switch', { name: 'Keep tables across reloads' });
  await keeping.click();
  await expect(keeping).toHaveAttribute('aria-busy', 'false');
  const other = await visitor.inNewTab();
  await other.run('CREATE TABLE shared ENGINE = Memory AS SELECT 5 AS n');
  await expect(visitor.tables).toHaveText(['airports', 'flights', 'shared', 'weather']);
  await visitor.run('DROP TABLE flights');
  await expect(other.tables).toHaveText(['airports', 'shared', 'weather']);
  await page.close();
  await other.run('SELECT n FROM shared');
  await expect(other.cells).toHaveText(['5']);
  await other.page.close();
});
