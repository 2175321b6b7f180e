// What must not knock the engine over. A browser's workers have less stack than Node's.

import { mounts } from '../hunt/page.js';
import { DEEP } from '../hunt/shapes.js';
import { expect, test } from './support.js';

test('no depth of nesting overflows the stack', async ({ withDatabase }) => {
  for (const [name, make] of Object.entries(DEEP)) {
    for (const depth of [45, 85, 145, 220, 490, 990]) {
      const outcome = await withDatabase(
        (db, sql) =>
          db.exec(sql).then(
            () => 'answered',
            (error) => error.type,
          ),
        make(depth),
      );
      expect(outcome, `${name}, ${depth} deep`).toMatch(/^(answered|TOO_)/);
    }
  }
});

test('statements that overlap and are aborted leave right tables and level memory', async ({ page, site }) => {
  await page.goto(await site({ mounts }));
  const { used } = await page.evaluate(async () => {
    const [{ open }, { soak }] = await Promise.all([import('/pkg/index.js'), import('/tests/hunt/soak/soak.js')]);
    return soak(await open({ threads: 2 }), { seed: 1, statements: 1200, roundStatements: 400 });
  });
  expect(used.at(-1) - used[0]).toBeLessThan(1 << 20);
});
