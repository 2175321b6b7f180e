// The views of a query's life.

import { expect, test } from './visitor.js';

test.beforeEach(({ visitor }) => visitor.arrive());

test('steps through SELECT * FROM t LIMIT 1', async ({ page, visitor }) => {
  await visitor.run(`CREATE TABLE t ENGINE = Memory AS SELECT number FROM numbers(1000000); SET max_threads = 1;
    SELECT * FROM t LIMIT 1`);
  await expect(visitor.cells).toHaveText(['0']);
  await visitor.show('Pipeline');
  await visitor.button('Step through').click();

  const story = [];
  const calls = Number(await page.getByRole('slider', { name: 'Call' }).getAttribute('max')) + 1;
  for (let call = 1; call <= calls; call++) {
    await expect(page.locator('.transport')).toHaveText(`${call} of ${calls}`);
    story.push(
      await page.evaluate(() => ({
        words: document.querySelector('[role=log]').textContent,
        limit: document.querySelector('[data-name=Limit]').dataset.status,
        chunks: document.querySelectorAll('.chunk').length,
        closed: document.querySelectorAll('.graph .port.closed').length,
      })),
    );
    await visitor.button('Next call').press('ArrowRight');
  }
  const [asks, reads, pushes, closes] = [
    /Limit asks/,
    /work\(\) Memory/,
    /Memory pushes/,
    /Limit.*closes its input/,
  ].map((words) => story.findIndex((frame) => words.test(frame.words)));
  expect(0 < asks && asks < reads && reads < pushes && pushes < closes, JSON.stringify(story, null, 1)).toBe(true);
  expect(story[0]).toMatchObject({ limit: 'Unprepared', chunks: 0, closed: 0 });
  expect(story[asks].limit).toBe('NeedData');
  expect(story[pushes].chunks).toBe(1);
  expect([story[closes - 1].closed, story[closes].closed]).toEqual([0, 1]);
  await expect(page.locator('.processor:not([data-status=Finished])')).toHaveCount(0);
});

test('shows the syntax, both plans, the processors of a step and the work calls', async ({ page, visitor }) => {
  await visitor.run("SELECT max(delay) FROM flights WHERE origin = 'A7'");
  await expect(visitor.status).toHaveText(/^1 row/);
  await visitor.show('Syntax');
  await expect(page.locator('[data-kind=Function] code')).toHaveText(['max', 'equals']);

  await visitor.show('Plan');
  await expect(page.getByLabel('Before optimization')).toContainText('Filter Optimized away');
  const read = page.getByLabel('After optimization').getByRole('button', { name: /^ReadFromMergeTree/ });
  await expect(read).toContainText('150 rows');
  await read.click();
  await expect(page.locator('.step-box [aria-pressed=true]')).toHaveText('ReadFromMergeTree');
  await expect(page.getByRole('log')).toContainText('gave 150 rows');

  await visitor.show('Timeline');
  await page.locator('.lane rect').last().dispatchEvent('click');
  await expect(page.getByRole('log')).toHaveText(/^work\(\) \w+ works for/);
});
