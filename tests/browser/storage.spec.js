// A browser without an origin private file system, which WebKitGTK is.

import { expect, test } from './support.js';

test('without OPFS, persist names the cause and save() still works', async ({ page, site }) => {
  await page.goto(await site());
  const outcome = await page.evaluate(async () => {
    // Other browsers are made to lack it.
    delete globalThis.StorageManager?.prototype.getDirectory;
    const { deleteDatabase, open } = await import('/pkg/index.js');
    const problems = await Promise.all(
      [open({ persist: 'notes' }), deleteDatabase('notes')].map((call) => call.catch((error) => error.message)),
    );
    const db = await open({ threads: 2 });
    await db.insert('t', [{ n: 1 }]);
    return { problems, rows: await (await open({ from: await db.save() })).sql`SELECT n FROM t` };
  });
  const named = expect.stringMatching(/no origin private file system.*CANNOT_OPEN_FILE/);
  expect(outcome).toEqual({ problems: [named, named], rows: [{ n: 1 }] });
});
