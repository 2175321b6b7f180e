// Tables that change, and the examples that make them.

import { expect, test } from './visitor.js';

test.beforeEach(({ visitor }) => visitor.arrive());

test('a live result follows a materialized view, and the visitor’s tables of the same names stay', async ({
  page,
  visitor,
}) => {
  await visitor.run(`DROP TABLE flights; CREATE TABLE flights AS SELECT 1 AS n; CREATE TABLE departures AS SELECT 2 AS n;
    CREATE VIEW departure_totals AS SELECT 3 AS n`);
  await expect(visitor.tables).toContainText(['departure_totals']);
  await page.getByRole('button', { name: 'A live departures board' }).click();
  await expect(visitor.button('Live')).toHaveAttribute('aria-pressed', 'true');
  await visitor.show('Table');
  const mostLate = async () => Number(await visitor.cells.nth(1).textContent());
  const first = await mostLate();
  await expect.poll(mostLate).toBeGreaterThan(first);
  await visitor.button('Stop').click();

  await visitor.run(
    'SELECT (SELECT sum(late) FROM examples.departure_totals) = countIf(delay > 15) FROM examples.departures',
  );
  await expect(visitor.cells).toHaveText(['true']);
  await page.getByRole('button', { name: 'Busiest airports' }).click();
  await expect(visitor.status).toHaveText(/^20 rows/);
  await visitor.run('SELECT * FROM flights, departures, departure_totals');
  await expect(visitor.cells).toHaveText(['1', '2', '3']);
});
