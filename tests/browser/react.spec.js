// `headrace/react` with React's own development build, whose StrictMode runs every effect twice.

import esbuild from 'esbuild';
import { packageMount } from '../../web/scripts/server.js';
import { inRoot } from '../../web/scripts/shell.js';
import { expect, test } from './support.js';

test('useQuery is live, drops a query that is overtaken, and keeps its rows meanwhile', async ({ page, site }, {
  outputDir,
}) => {
  const entryPoints = [inRoot('tests/browser/page/hooks.js')];
  await esbuild.build({ entryPoints, outdir: outputDir, bundle: true, format: 'esm', external: ['/pkg/index.js'] });
  await page.goto(await site({ mounts: { ...packageMount, '/built/': outputDir } }));
  const app = await page.evaluateHandle(() => import('/built/hooks.js'));
  const shows = (state) => expect(page.locator('output')).toHaveText(JSON.stringify(state));

  await app.evaluate(({ show, sql }) => show(() => sql`SELECT n FROM t WHERE n > ${1} ORDER BY n`));
  await shows({ error: 'UNKNOWN_TABLE', isLoading: false });
  await app.evaluate(async ({ opening }) => (await opening).insert('t', { n: [1, 2] }));
  await shows({ rows: [{ n: 2 }], isLoading: false });

  // Its memory shows that it runs.
  await app.evaluate(({ show }) => show(() => 'SELECT uniqExact(number % 2000000) FROM system.numbers'));
  await shows({ rows: [{ n: 2 }], isLoading: true });
  const usedMegabytes = () => app.evaluate(async ({ opening }) => (await (await opening).memory()).used / 1e6);
  await expect.poll(usedMegabytes).toBeGreaterThan(12);
  await app.evaluate(({ show, sql }) => show(() => sql`SELECT count(*) AS n FROM t WHERE n > ${0n}`));
  await expect.poll(usedMegabytes).toBeLessThan(6);
  await app.evaluate(async ({ opening }) => (await opening).insert('t', { n: [3] }));
  await shows({ rows: [{ n: 3 }], isLoading: false });

  await app.evaluate(({ show }) => show(() => null));
  await shows({ isLoading: false });
  expect(await app.evaluate(({ renders }) => renders.length)).toBeLessThan(40);
});
