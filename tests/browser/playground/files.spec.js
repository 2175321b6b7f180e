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
  const bars = page.locator('.chart [aria-label=rect] rect');
  await expect(bars).toHaveCount(3);
  const [dog, cat] = await bars.evaluateAll((rects) => rects.map((rect) => rect.width.baseVal.value));
  expect(dog / cat).toBeCloseTo(42 / 4, 1);
  await visitor.button('Histogram').click();
  await expect(page.getByLabel('Histogram chart of total')).toBeVisible();

  expect(String(await visitor.export('CSV'))).toBe('"kind","total"\n"dog",42\n"cat",4\n"fish",1\n');
  expect(JSON.parse(await visitor.export('JSON')).data[0]).toEqual({ kind: 'dog', total: 42 });
  const buffer = await visitor.export('Parquet');
  await visitor.pick('totals.parquet', buffer);
  await visitor.acceptImport();
  await expect(visitor.editor).toContainText('FROM totals');
  await expect(visitor.cells).toHaveText(['dog', '42', 'cat', '4', 'fish', '1']);
});

test('a workbook is exported and read again, and what a file had above its table is told', async ({
  page,
  visitor,
}) => {
  await visitor.offer('pets.csv', `Our pets,,\n,,\n${PETS}`);
  await expect(page.getByRole('dialog')).toContainText('Our pets');
  await visitor.acceptImport();
  await expect(visitor.status).toHaveText(/^4 rows/);
  await visitor.run('SELECT name, weight FROM pets WHERE weight > 20');
  const buffer = await visitor.export('Excel');
  await visitor.pick('heavy.xlsx', buffer);
  await visitor.acceptImport();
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

  await visitor.offer('<b>broken.parquet', 'not Parquet');
  await expect(page.getByRole('dialog', { name: 'Import <b>broken.parquet' }).getByRole('alert')).toBeVisible();
  await expect(injected).toHaveCount(0);
  await expect(visitor.tables).toHaveText(['airports', 'b_a', 'flights', 'weather']);
});

test('an exported CSV loads back unchanged in either dialect, and no export writes', async ({ page, visitor }) => {
  const texts = ['+49 170 123', '+49170123', '-5', '=1+1', "'=1+1", '@SUM(A1)', '-2+cmd|x', '007', 'NA', ''];
  const rows = texts.map((text, n) => `(${n}, '${text.replace("'", "''")}')`);
  await visitor.run(
    `CREATE TABLE sent (n INTEGER, text TEXT); INSERT INTO sent VALUES ${rows}, (10, NULL) RETURNING n`,
  );
  await expect(visitor.status).toHaveText(/^11 rows/);
  await visitor.button('Export').click();
  await visitor.button('CSV').click();
  await expect(page.getByText('this one changes a table')).toBeVisible();

  for (const dialect of ['Standard', 'ClickHouse']) {
    await visitor.button(dialect).click();
    await visitor.run('SELECT text, n FROM sent ORDER BY n');
    await expect(visitor.cells.first()).toHaveText(texts[0]);
    const csv = await visitor.export('CSV');
    expect(String(csv)).toContain('\n"+49 170 123",0\n');
    expect(String(csv)).not.toMatch(/^"?([=@]|-2)/m);
    await visitor.pick(`${dialect}.csv`, csv);
    await visitor.acceptImport();
    await expect(visitor.editor).toContainText(`FROM ${dialect}`);
    await visitor.run(
      `SELECT count(), countIf(a.text IS NOT DISTINCT FROM b.text) FROM sent a JOIN ${dialect} b USING (n)`,
    );
    await expect(visitor.cells).toHaveText(['11', '11']);
  }
});

test('profiles the columns of a table, and switches the dialect', async ({ page, visitor }) => {
  await visitor.drop('pets.csv', PETS);
  await expect(visitor.status).toHaveText(/^4 rows/);
  await visitor.tables.getByText('pets').click();
  await visitor.button('Profile').click();
  await expect(page.getByRole('row', { name: /weight/ }).getByRole('gridcell')).toContainText([
    '1',
    '30',
    '4',
    '11.75',
  ]);

  await visitor.button('ClickHouse').click();
  await visitor.run("SELECT length('é')");
  await expect(visitor.cells).toHaveText(['2']);
  await page.reload();
  await expect(visitor.button('ClickHouse')).toHaveAttribute('aria-pressed', 'true');
  await visitor.run("SET dialect = 'standard'; SELECT length('é')");
  await expect(visitor.cells).toHaveText(['1']);
  await expect(visitor.button('Standard')).toHaveAttribute('aria-pressed', 'true');
  await page.goto(`${visitor.url}/#dialect=clickhouse&sql=SELECT+1`);
  await expect(visitor.button('ClickHouse')).toHaveAttribute('aria-pressed', 'true');
});
