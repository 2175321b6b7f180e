// The visitor's own files: in, through a query and a chart, and out again.

import { expect, test } from './visitor.js';

const PETS = 'name,kind,weight\nRex,dog,30\nTom,cat,4\nFido,dog,12\nNemo,fish,1\n';

test.beforeEach(({ visitor }) => visitor.arrive());

test('a dropped CSV is queried, charted and exported', async ({ page, visitor }) => {
  await visitor.drop('My pets.csv', PETS);
  await expect(visitor.status).toHaveText(/^4 rows/);
  await expect(page.locator('.table', { hasText: 'My_pets' })).toContainText('4 rows');

  await visitor.run('SELECT kind, sum(weight) AS total FROM My_pets GROUP BY kind ORDER BY total DESC');
  await expect(visitor.cells).toHaveText(['dog', '42', 'cat', '4', 'fish', '1']);

  await visitor.show('Chart');
  const bars = page.locator('.chart [aria-label=bar] rect');
  await expect(bars).toHaveCount(3);
  const [dog, cat] = await bars.evaluateAll((rects) => rects.map((rect) => rect.width.baseVal.value));
  expect(dog / cat).toBeCloseTo(42 / 4, 1);
  await visitor.button('Histogram').click();
  await expect(page.getByLabel('Histogram chart of total')).toBeVisible();

  expect(String(await visitor.export('CSV'))).toBe('"kind","total"\n"dog",42\n"cat",4\n"fish",1\n');
  expect(JSON.parse(await visitor.export('JSON')).data[0]).toEqual({ kind: 'dog', total: 42 });
  const buffer = await visitor.export('Parquet');
  await page.locator('input[type=file]').setInputFiles({ name: 'totals.parquet', mimeType: '', buffer });
  await expect(visitor.editor).toContainText('FROM totals');
  await expect(visitor.cells).toHaveText(['dog', '42', 'cat', '4', 'fish', '1']);
});

test('a workbook is exported and read again, and what a file had above its table is told', async ({
  page,
  visitor,
}) => {
  await visitor.drop('pets.csv', `Our pets,,\n,,\n${PETS}`);
  await expect(page.locator('.toast', { hasText: 'Loaded pets.csv' })).toContainText('Our pets');
  await visitor.run('SELECT name, weight FROM pets WHERE weight > 20');
  const buffer = await visitor.export('Excel');
  await page.locator('input[type=file]').setInputFiles({ name: 'heavy.xlsx', mimeType: '', buffer });
  await expect(visitor.editor).toContainText('FROM heavy');
  await expect(visitor.cells).toHaveText(['Rex', '30']);
});

test('markup and formulas in names and cells stay text', async ({ page, visitor }) => {
  const [header, cell] = ['<u>name</u>', '<img src=x onerror=alert(1)>'];
  const injected = page.locator('u, b, img[src=x]');
  await visitor.drop('<b>a.csv', `${header},n\n${cell},1\n=1+1,2\n`);
  await expect(visitor.cells).toHaveText([cell, '1', '=1+1', '2']);
  await expect(page.getByRole('columnheader').first()).toContainText(header);
  await expect(injected).toHaveCount(0);

  await visitor.show('Chart');
  await expect(page.locator('.chart')).toContainText(cell);
  await expect(injected).toHaveCount(0);
  expect(String(await visitor.export('CSV'))).toContain(`"'=1+1",2`);

  await visitor.drop('<b>broken.parquet', 'not Parquet');
  await expect(page.getByText('Loading <b>broken.parquet failed')).toBeVisible();
  await expect(injected).toHaveCount(0);
  await expect(visitor.tables).toHaveText(['airports', 'b_a', 'flights', 'weather']);
});
