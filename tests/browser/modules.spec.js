// The engine's modules, in every browser.

import { expect, test } from './support.js';

test('fetches modules when statements need them, for all threads', async ({ page, site }) => {
  await page.goto(await site());
  const answers = await page.evaluate(async () => {
    const db = await (await import('/pkg/index.js')).open({ threads: 2, modules: 'lazy' });
    const hashes = 'SELECT uniqExact(cityHash64(number % 1000)) FROM numbers_mt(3000000)';
    const matches = "SELECT countIf(match(toString(number), '^1+$')) FROM numbers_mt(300000)";
    const texts = await Promise.all([hashes, matches].map((sql) => db.queryText(sql)));
    await db.load('t', await db.queryBytes('SELECT number AS n FROM numbers(100000)', { format: 'Parquet' }));
    texts.push(await db.queryText('SELECT sum(n) FROM t'));
    await db.close();
    return texts;
  });
  expect(answers).toEqual(['1000\n', '6\n', '4999950000\n']);
});
