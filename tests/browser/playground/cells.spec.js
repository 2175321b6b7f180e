// How the table writes values.

import { expect, test } from './visitor.js';

test.beforeEach(({ visitor }) => visitor.arrive());

test('writes times in the zone that the same run set', async ({ visitor }) => {
  await visitor.run(
    "SET session_timezone = 'Asia/Tokyo'; SELECT toDateTime(7200), [toDateTime(0)], toDateTime(0, 'UTC')",
  );
  await expect(visitor.cells).toHaveText(['1970-01-01 11:00:00', "['1970-01-01 09:00:00']", '1970-01-01 00:00:00']);
  await visitor.run(`SELECT toDateTime(1710054000 - 1 + number) FROM numbers(2)
    SETTINGS session_timezone = 'America/New_York'`);
  await expect(visitor.cells).toHaveText(['2024-03-10 01:59:59', '2024-03-10 03:00:00']);
});

test('unfolds JSON and other nested values', async ({ page, visitor }) => {
  await visitor.run(`SELECT '{"id": 9007199254740993, "user": {"name": "<b>Ada</b>", "tags": ["a", null]}}'::JSON AS doc,
    doc.user AS part, map('k', range(150)) AS lists`);
  const user = '{"name": "<b>Ada</b>", "tags": ["a", null]}';
  await expect(visitor.cells).toHaveText([`{"id": 9007199254740993, "user": ${user}}`, user, /^{'k': \[0, 1, /]);
  const leaves = page.locator('.value-tree p');
  const unfold = (name) => page.locator('summary .member-name', { hasText: name }).click();
  await visitor.cells.first().click();
  await expect(leaves).toHaveText(['id 9007199254740993']);
  await unfold('user');
  await unfold('tags');
  await expect(leaves).toHaveText(['id 9007199254740993', 'name "<b>Ada</b>"', '1 "a"', '2 null']);

  await visitor.cells.last().click();
  await unfold('k');
  await expect(leaves).toHaveCount(100);
  await visitor.button('Show more of 150').click();
  await expect(leaves.last()).toHaveText('150 149');
});
