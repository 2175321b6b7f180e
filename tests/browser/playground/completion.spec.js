// What the editor offers to complete, and when it takes an offer.

import { expect, test } from './visitor.js';

const HUMAN_SPEED = { delay: 120 };

test.beforeEach(({ visitor }) => visitor.arrive());

test('Enter starts a new line, unless a completion was chosen', async ({ page, visitor }) => {
  const lines = page.locator('.cm-line');
  const list = page.getByRole('listbox');
  await visitor.write('SELECT origin, count() AS');
  await page.keyboard.type(' n', HUMAN_SPEED);
  await expect(list).toBeVisible();
  await page.keyboard.type('\nFROM flights\nGROUP BY origin', HUMAN_SPEED);
  await expect(lines).toHaveText(['SELECT origin, count() AS n', 'FROM flights', 'GROUP BY origin']);

  for (const keys of [['Tab'], ['ArrowDown', 'Enter']]) {
    await visitor.write('SELECT * FROM');
    await page.keyboard.type(' wea');
    await expect(list.getByRole('option').first()).toHaveText(/^weather/);
    await expect(list.locator('.cm-completionMatchedText').first()).toHaveText('wea');
    for (const key of keys) await page.keyboard.press(key);
    await expect(lines).toHaveText(['SELECT * FROM weather']);
  }
});

test('completes the names that are in reach of the cursor', async ({ page, visitor }) => {
  const hubs = 'WITH hubs AS (SELECT origin AS hub, count() AS total FROM flights GROUP BY hub)';
  for (const [text, offer] of [
    ['SELECT 1 FROM weather AS w WHERE w.prec|', 'precipitation'],
    [`${hubs} SELECT * FROM hu|`, 'hubs'],
    [`${hubs} SELECT tot| FROM hubs`, 'totalUInt64'],
    [`${hubs} SELECT h.| FROM airports, hubs h`, 'hubString'],
    ['SELECT s.| FROM (SELECT 1 AS inner_one) AS s', 'inner_one'],
    ['SELECT avg(delay) AS mean_delay FROM flights ORDER BY mean_|', 'mean_delay'],
    ['SELECT * FROM generate_s|', 'generate_series'],
    ['SELECT numb| FROM numbers(3)', 'numberUInt64'],
    ['SELECT * FROM system.sett|', 'settings'],
    ['SELECT is_agg| FROM system.functions', 'is_aggregate'],
    ['SELECT extract(year FROM dat|) FROM weather', 'dateDate'],
  ]) {
    const [before, after] = text.split('|');
    await visitor.write(after || ' ');
    await visitor.editor.press('ControlOrMeta+Home');
    await page.keyboard.insertText(before);
    await visitor.editor.press('Control+Space');
    await expect(page.getByRole('option', { selected: true }), text).toContainText(offer);
  }
});

test('on a phone, a function’s card leaves the list free', async ({ page, visitor }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  await visitor.write('SELECT lengthU');
  await visitor.editor.press('Control+Space');
  const card = page.locator('.function-doc');
  await expect(card).toContainText('code points');
  await expect(card).toBeInViewport({ ratio: 1 });
  const list = await page.getByRole('listbox').boundingBox();
  expect((await card.boundingBox()).y).toBeGreaterThanOrEqual(list.y + list.height);
  await visitor.editor.press('Enter');
  await expect(visitor.editor).toHaveText('SELECT lengthUTF8');
});
