// Writing, running, stopping and sharing queries.

import { expect, test } from './visitor.js';

test('underlines an error in the statement that ran, at the editor’s line', async ({ page, visitor }) => {
  await visitor.arrive();
  await visitor.write("SELECT 'é😀;';\n\n-- A note\nSELECT 2; SELECT\n  '😀', orign FROM flights");
  await visitor.editor.press('ControlOrMeta+Enter');
  await expect(page.getByRole('alert')).toContainText('Did you mean origin?');
  await expect(page.getByRole('alert')).toContainText('at line 5, column 9');
  await expect(page.locator('.cm-lintRange-error')).toHaveText('orign');

  await visitor.editor.press('ControlOrMeta+Home');
  await visitor.editor.press('ControlOrMeta+Enter');
  await expect(visitor.cells).toHaveText(['é😀;']);
  await expect(page.locator('.cm-lintRange-error')).toHaveCount(0);
});

test('ends a statement where the engine does', async ({ visitor }) => {
  await visitor.arrive();
  for (const [sql, cells] of [
    ["SELECT 1,\n// one; it's\n2", ['1', '2']],
    ['SELECT 3 /* a /* b; */ c; */, # d;\n$x$;$x$', ['3', ';']],
    ["SELECT 1 // 1; SELECT 9 // 2, E'\\';'", ['4', "';"]],
    ['CREATE TABLE t (a TEXT); INSERT INTO t FORMAT TSV\nx;y', []],
    ['SELECT a FROM t', ['x;y']],
    ["SET dialect = 'clickhouse'", []],
    ["SELECT 5 // five; six\n, 'a\\';'", ['5', "a';"]],
  ]) {
    await visitor.write(sql);
    await visitor.editor.press(cells.length > 0 ? 'ControlOrMeta+Enter' : 'ControlOrMeta+Shift+Enter');
    await expect(visitor.status, sql).toHaveText(cells.length > 0 ? /^1 row/ : /^Done/);
    await expect(visitor.cells).toHaveText(cells);
  }
});

test('a double click runs an endless query, and Cancel stops it', async ({ page, visitor }) => {
  await visitor.arrive();
  await visitor.write('SELECT sumWithOverflow(sipHash64(number)) FROM system.numbers');
  await visitor.button('Run').dblclick({ delay: 60 });
  await expect(visitor.status).toHaveText(/^Running.* read/);
  await visitor.button('Cancel').click();
  await expect(visitor.status).toHaveText('Cancelled');

  await visitor.run('SELECT count() FROM flights');
  await expect(visitor.cells).toHaveText(['3000']);
  await visitor.show('Chart');
  await expect(page.getByRole('definition')).toHaveText('3000');
  await visitor.button('History').click();
  await page.getByRole('button', { name: /sipHash64.*Cancelled/ }).click();
  await expect(visitor.editor).toContainText('sipHash64');
});

test('a link shows its script without running it, and Run runs it all', async ({ context, page, visitor }) => {
  const sql = "CREATE TABLE linked AS SELECT 'a&b #+%' AS text; SELECT * FROM linked";
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await visitor.arrive();
  await visitor.write(sql);
  await visitor.button('Copy link').click();
  await expect(page.getByText('Link copied')).toBeVisible();
  const link = await page.evaluate(() => navigator.clipboard.readText());
  await visitor.write('SELECT 1');

  await page.goto('about:blank');
  await page.goto(link);
  await expect(visitor.editor).toHaveText(sql);
  await expect(page.getByText('This query came from a link')).toBeVisible();
  await expect(visitor.tables).toContainText(['weather']);
  await expect(visitor.status).toHaveText('Ready');
  await visitor.editor.press('ControlOrMeta+Enter');
  await expect(visitor.cells).toHaveText(['a&b #+%']);
});
