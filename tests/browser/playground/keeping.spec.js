// The visitor's tables and text, across reloads and tabs.

import { expect, test } from './visitor.js';

const SAMPLES = ['airports', 'flights', 'weather'];

/** Whether the page would have the browser ask before it is left. */
const warnsOfLeaving = (page) => page.evaluate(() => !dispatchEvent(new Event('beforeunload', { cancelable: true })));

async function startKeeping(visitor) {
  await visitor.keeping.click();
  await expect(visitor.keeping).toBeChecked();
  await expect(visitor.keeping).toHaveAttribute('aria-busy', 'false');
}

async function stopKeeping(visitor) {
  await visitor.keeping.click();
  await visitor.button('Erase the kept copy').click();
}

test.beforeEach(({ visitor }) => visitor.arrive());

test('warns of unkept tables, is on only once they are saved, and asks before erasing', async ({ page, visitor }) => {
  expect(await warnsOfLeaving(page)).toBe(false);
  await visitor.run("DELETE FROM weather WHERE location = 'Seattle'");
  await expect(page.getByText('1 table will be lost with this tab')).toBeVisible();
  await visitor.drop('early.csv', 'n,m\n1,2\n');
  await expect(page.getByText('2 tables will be lost with this tab')).toBeVisible();
  const [warning] = await Promise.all([page.waitForEvent('dialog'), page.close({ runBeforeUnload: true })]);
  expect(warning.type()).toBe('beforeunload');
  await warning.dismiss();

  await visitor.run('DROP TABLE flights; BEGIN; INSERT INTO early VALUES (10, 20)');
  await expect(visitor.status).toHaveText(/^Done/);
  await visitor.keeping.click();
  await expect(page.getByText('Run COMMIT or ROLLBACK first')).toBeVisible();
  await visitor.button('Dismiss').click();
  await visitor.offer('late.csv', 'n\n1\n');
  await expect(visitor.dialog).toContainText('Run COMMIT or ROLLBACK first');
  await visitor.cancelDialog();
  await visitor.run('COMMIT; CREATE TEMPORARY TABLE scratch (n INTEGER)');
  await expect(visitor.tables).toContainText(['scratch']);

  // The kept database cannot open until its engine has been fetched.
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route('**/worker*.js', (route) => released.then(() => route.continue()));
  await visitor.keeping.click();
  await expect(visitor.dialog).toContainText('Temporary tables are dropped: scratch');
  await visitor.button('Drop and keep').click();
  await expect(page.getByText('Saving…')).toBeVisible();
  await expect(visitor.keeping).not.toBeChecked();
  expect(await warnsOfLeaving(page)).toBe(true);
  release();
  await expect(page.getByText('Saved in this browser')).toBeVisible();
  await visitor.drop('late.csv', 'n,m\n2,3\n');
  await expect(visitor.cells).toHaveText(['2', '3']);
  expect(await warnsOfLeaving(page)).toBe(false);

  await visitor.keeping.click();
  await visitor.dialog.getByRole('button', { name: 'Cancel' }).click();
  await page.reload();
  await expect(visitor.keeping).toBeChecked();
  await visitor.run('SELECT sum(early.n), max(late.n) FROM early, late');
  await expect(visitor.cells).toHaveText(['11', '2']);

  await stopKeeping(visitor);
  await expect(page.getByText('will be lost with this tab')).toBeVisible();
  await expect(visitor.tables).toHaveText(['airports', 'early', 'late', 'weather']);
  await page.reload();
  await expect(visitor.tables).toHaveText(SAMPLES);
});

test('tabs add to the kept tables and share them, and none replaces or erases another’s', async ({ page, visitor }) => {
  const other = await visitor.inNewTab();
  await other.run(`CREATE TABLE mine (n INTEGER PRIMARY KEY, text TEXT); INSERT INTO mine VALUES (2, 'é');
    CREATE TABLE bare (n INTEGER REFERENCES mine); CREATE TABLE counted (id SERIAL)`);
  await expect(other.tables).toContainText(['counted']);
  await visitor.run('CREATE TABLE mine AS SELECT 1 AS n');
  await expect(visitor.tables).toContainText(['mine']);
  await startKeeping(visitor);

  await other.keeping.click();
  await expect(other.page.getByText('Another tab has kept a table named mine')).toBeVisible();
  await other.run('RENAME TABLE mine TO mine_2');
  await expect(other.tables).toContainText(['mine_2']);
  await other.keeping.click();
  await expect(other.page.getByText('have computed columns: counted')).toBeVisible();
  await other.run('DROP TABLE counted');
  await expect(other.tables).not.toContainText(['counted']);
  await startKeeping(other);
  await expect(other.page.getByText('tables are not kept')).toHaveCount(0);
  await expect(visitor.tables).toHaveText(['airports', 'bare', 'flights', 'mine', 'mine_2', 'weather']);

  await stopKeeping(visitor);
  await expect(page.getByText('Another tab is using them')).toBeVisible();
  await expect(visitor.keeping).toBeChecked();
  await visitor.run('DROP TABLE flights');
  await expect(other.tables).toHaveText(['airports', 'bare', 'mine', 'mine_2', 'weather']);
  await page.close();
  await other.run('SELECT * FROM mine, mine_2');
  await expect(other.cells).toHaveText(['1', '2', 'é']);
  await other.page.close();
});

test('a sample that a reload interrupted is loaded again', async ({ page, visitor }) => {
  // An earlier release left such a table behind.
  await visitor.run('TRUNCATE TABLE weather');
  await expect(visitor.status).toHaveText(/^Done/);
  await startKeeping(visitor);
  await page.reload();
  await visitor.run('SELECT count() FROM weather');
  await expect(visitor.cells).toHaveText(['2922']);

  await visitor.run(SAMPLES.map((name) => `DROP TABLE ${name};`).join(''));
  await expect(visitor.tables).toHaveCount(0);
  await page.route('**/flights-*.parquet', () => {}, { times: 1 });
  await page.reload();
  await expect(visitor.tables).toHaveText(['airports', 'weather']);
  await page.reload();
  await visitor.run('SELECT count() FROM flights');
  await expect(visitor.cells).toHaveText(['3000']);
});

test('no tab, link or example destroys text that was never run', async ({ page, visitor }) => {
  const other = await visitor.inNewTab();
  await visitor.run("SELECT 'first tab'");
  await expect(visitor.cells).toHaveText(['first tab']);
  await visitor.write("SELECT 'first draft'");
  await other.run("SELECT 'second tab'");
  await expect(other.cells).toHaveText(['second tab']);
  await other.write("SELECT 'second draft'");
  await page.reload();
  await expect(visitor.editor).toHaveText("SELECT 'first draft'");
  await other.page.close();

  await visitor.write(`SELECT 'before an example' -- ${'long '.repeat(5000)}`);
  await page.getByRole('button', { name: 'Longest dry spells' }).click();
  await expect(visitor.status).toHaveText(/^8 rows/);
  await visitor.write("SELECT 'before a link'");
  await page.goto('about:blank');
  await page.goto(`${visitor.url}/#sql=SELECT+2`);
  await expect(visitor.editor).toHaveText('SELECT 2');
  await page.reload();
  await visitor.button('History').click();
  for (const text of ['first tab', 'second tab', 'second draft', 'before an example']) {
    await expect(page.locator('.past-query', { hasText: text })).toHaveCount(1);
  }
  await page.getByRole('button', { name: /before a link.*Draft/ }).click();
  await expect(visitor.editor).toHaveText("SELECT 'before a link'");

  await visitor.button('History').click();
  await visitor.button('Clear history').click();
  await visitor.button('Clear').click();
  await expect(page.locator('.past-query')).toHaveCount(0);
});
