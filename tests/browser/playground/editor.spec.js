// Writing, running, stopping and sharing queries.

import { expect, test } from './visitor.js';

test('underlines an error in the statement that ran, and completes names', async ({ page, visitor }) => {
  await visitor.arrive();
  await visitor.write("SELECT 'é😀;';\nSELECT '😀', orign FROM flights");
  await visitor.editor.press('ControlOrMeta+Enter');
  await expect(page.getByRole('alert')).toContainText('Did you mean origin?');
  await expect(page.locator('.cm-lintRange-error')).toHaveText('orign');

  await visitor.editor.press('ControlOrMeta+Home');
  await visitor.editor.press('ControlOrMeta+Enter');
  await expect(visitor.cells).toHaveText(['é😀;']);
  await expect(page.locator('.cm-lintRange-error')).toHaveCount(0);

  for (const [text, offer] of [
    ['SELECT 1 FROM wea', 'weather'],
    ['SELECT 1 FROM weather AS w WHERE w.prec', 'precipitation'],
    ['SELECT lengthUT', 'lengthUTF8'],
  ]) {
    await visitor.write(text);
    await visitor.editor.press('Control+Space');
    await expect(page.getByRole('option', { selected: true })).toContainText(offer);
  }
  await expect(page.locator('.function-doc')).toContainText('code points');
});

test('cancels an endless query, and goes on', async ({ page, visitor }) => {
  await visitor.arrive();
  await visitor.run('SELECT sumWithOverflow(sipHash64(number)) FROM system.numbers');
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

test('a link shows its query without running it', async ({ context, page, visitor }) => {
  const sql = "SELECT 'a&b #+%' AS text";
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
  await visitor.button('Run').click();
  await expect(visitor.cells).toHaveText(['a&b #+%']);
});
