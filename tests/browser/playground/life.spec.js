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
    await page.keyboard.press('ArrowRight');
  }
  const [asks, reads, pushes, closes] = [
    /Limit asks/,
    /work\(\) Memory/,
    /Memory pushes/,
    /Limit.*closes its input/,
  ].map((words) => story.findIndex((frame) => words.test(frame.words)));
  expect(0 < asks && asks < reads && reads < pushes && pushes < closes, JSON.stringify(story, null, 1)).toBe(true);
  expect(story[0]).toMatchObject({ limit: 'Unprepared', chunks: 0, closed: 0 });
  expect(story.slice(closes).map(({ words }) => words)).toContainEqual(
    expect.stringContaining('Memory stops reading because Limit has closed its output'),
  );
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
  await page.locator('.lane rect').last().click({ force: true });
  await expect(page.getByRole('log')).toHaveText(/^work\(\) \w+ works for/);
  await page.keyboard.press('ArrowRight');
  await expect(page.getByRole('log')).toHaveText(/^prepare/);
});

test('shows subqueries, and the rows of a step without a processor', async ({ page, visitor }) => {
  await visitor.run(`SET max_threads = 1;
    SELECT sum(number) AS total FROM numbers(10) WHERE number IN (SELECT number * 2 FROM numbers(3))`);
  await expect(visitor.cells).toHaveText(['6']);
  await visitor.show('Plan');
  const step = (name) => page.getByLabel('After optimization').locator('.step', { hasText: name });
  await expect(step(/^CreatingSet\s*subquery1/)).toContainText('3 rows');
  await expect(step('needs no processor').last()).toHaveText(/^Expression.*1 row · needs no processor/);

  await step(/^CreatingSet\s*subquery1/).click();
  await visitor.button('Step through').click();
  const story = [];
  const calls = Number(await page.getByRole('slider', { name: 'Call' }).getAttribute('max')) + 1;
  for (let call = 1; call <= calls; call++) {
    await expect(page.locator('.transport')).toHaveText(`${call} of ${calls}`);
    story.push([await page.getByRole('log').textContent(), await page.locator('.processor.absent').count()]);
    await page.keyboard.press('ArrowRight');
  }
  const [subquery, reads, main] = [/to run subquery1/, /\(in subquery1\) works/, /to run the main query/].map((words) =>
    story.findIndex(([told]) => words.test(told)),
  );
  expect(0 < subquery && subquery < reads && reads < main, JSON.stringify(story, null, 1)).toBe(true);
  expect(story[0][1]).toBeGreaterThan(story[subquery][1]);
  expect(story[main - 1][1]).toBeGreaterThan(story[main][1]);
  expect(story.at(-1)[1]).toBe(0);
});
