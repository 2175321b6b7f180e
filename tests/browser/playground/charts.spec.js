// Charts show what the result holds.

import { expect, test as base } from './visitor.js';

class Chart {
  constructor(visitor) {
    const { page } = visitor;
    Object.assign(this, { page, visitor });
    this.form = page.getByRole('group', { name: 'Form of the chart' }).getByRole('button', { pressed: true });
    this.note = page.getByRole('note');
    this.svg = page.locator('.chart[aria-busy=false] svg[aria-label*=" chart of "]');
    this.bars = this.svg.locator('[aria-label=rect] rect');
    this.dots = this.svg.locator('[aria-label=dot] circle');
  }

  async draw(sql) {
    const [before] = await this.page.locator('#view > *').elementHandles();
    await this.visitor.run(sql);
    await before.waitForElementState('hidden');
    await expect(this.svg).toBeVisible();
  }

  ticks(axis) {
    return this.svg.locator(`[aria-label="${axis}-axis tick label"] text`);
  }

  /** Points at a mark, and expects these lines in its tooltip. */
  async expectTip(mark, ...lines) {
    const { x, y, width, height } = await mark.boundingBox();
    await this.page.mouse.move(x + width / 2, y + height / 2);
    const shown = () => this.svg.locator('[aria-label=tip] text > tspan').allTextContents();
    await expect.poll(async () => (await shown()).map((line) => line.replace('\u200b', ''))).toEqual(lines);
  }
}

const test = base.extend({
  async chart({ visitor }, use) {
    await visitor.arrive();
    await visitor.show('Chart');
    await expect(visitor.page.locator('.chart svg')).toBeVisible();
    await use(new Chart(visitor));
  },
});

test('draws from all rows of a long result', async ({ chart }) => {
  await chart.draw('SELECT intDiv(number, 500000) AS n FROM numbers(1200000)');
  await expect(chart.bars).toHaveCount(3);
  await chart.expectTip(chart.bars.last(), 'n 2', 'Rows 200,000');

  const spike = 'if(number = 77777, 1000, number % 7) AS y FROM numbers(200000)';
  await chart.draw(`SELECT number AS x, ${spike} ORDER BY x`);
  await expect(chart.form).toHaveText('Line');
  await expect(chart.ticks('y').last()).toHaveText('1000');
  await chart.draw(`SELECT number % 1000 AS x, ${spike}`);
  await expect(chart.form).toHaveText('Scatter');
  await expect(chart.ticks('y').last()).toHaveText('1000');

  await chart.draw("SELECT 'k' || number AS key, if(number = 499, 900, number % 100) AS n FROM numbers(500)");
  await expect(chart.note).toHaveText('The 60 largest of 500 values of key.');
  await expect(chart.ticks('y').first()).toHaveText('k499');
});

test('draws the rows of the result, and runs nothing again', async ({ chart, visitor }) => {
  await chart.draw(`CREATE TABLE t (name TEXT, n BIGINT); SET limit = 2;
    INSERT INTO t VALUES ('a', 5000000000 + rand()), ('b', 1) RETURNING *`);
  await visitor.show('Table');
  const drawn = await visitor.cells.nth(1).textContent();
  await visitor.show('Chart');
  await chart.expectTip(chart.bars.first(), 'name a', `n ${drawn}`);
  await visitor.show('Table');
  await visitor.run('SELECT count() FROM t');
  await expect(visitor.cells).toHaveText(['2']);
});

test('tells keys from measures, and neither adds averages up nor reorders a ranking', async ({
  page,
  chart,
  visitor,
}) => {
  await chart.draw('SELECT toYear(date) AS year, location, avg(temp_max) FROM weather GROUP BY ALL');
  await expect(chart.svg).toHaveAttribute('aria-label', 'Line chart of year, avg(temp_max), location');
  await expect(chart.ticks('x')).toHaveText(['2012', '2013', '2014', '2015']);
  await visitor.button('Bar').click();
  await expect(chart.bars).toHaveCount(8);
  const starts = await chart.bars.evaluateAll((bars) => bars.map((bar) => bar.getAttribute('x')));
  expect(new Set(starts).size).toBe(1);

  await chart.draw('SELECT toYear(date) AS year, location, avg(temp_max) FROM weather WHERE wind > 1 GROUP BY ALL');
  await expect(chart.form).toHaveText('Line');

  await chart.draw("SELECT * FROM (VALUES ('a', 10), ('a', 20), ('b', 1)) AS t(name, heat)");
  await chart.expectTip(chart.bars.first(), 'name a', 'Average of heat 15', 'Rows 2');
  await page.getByLabel('Combine').selectOption('Sum');
  await expect(chart.svg).toHaveAttribute('aria-label', /Sum of heat/);
  await chart.expectTip(chart.bars.first(), 'name a', 'Sum of heat 30', 'Rows 2');

  const ranking = (key) => `SELECT ${key}, sum(number * 7 % 10) AS n FROM numbers(10) GROUP BY 1 ORDER BY n DESC`;
  const order = [7, 4, 1, 8, 5, 2, 9, 6, 3, 0];
  await chart.draw(ranking('number AS hour'));
  await expect(chart.ticks('x')).toHaveText(order.map(String));
  await page.setViewportSize({ width: 360, height: 740 });
  await chart.draw(ranking("DATE '2024-03-10' + number::INTEGER AS day"));
  await expect(chart.ticks('y')).toHaveText(order.map((day) => `2024-03-1${day}`));
  await chart.draw(ranking("'k' || number % 2 AS parity, 'n' || number AS name").replace('BY 1', 'BY 1, 2'));
  await expect(chart.ticks('y')).toHaveText(order.map((number) => `n${number} · k${number % 2}`));
});

test('writes numbers and times as they are, and tells of what it cannot draw', async ({ chart }) => {
  await chart.draw(
    "SELECT * FROM (VALUES ('a', 3e-5), ('b', 1e-5), ('c', NULL), ('d', nan), ('e', inf)) AS t(name, p)",
  );
  await chart.expectTip(chart.bars.first(), 'name a', 'p 0.00003');
  await expect(chart.bars).toHaveCount(2);
  await expect(chart.svg.locator('[aria-label=text] text')).toHaveText(['NULL', 'nan', 'inf']);
  await expect(chart.note).toHaveText('Not drawn: 3 rows where p is NULL, NaN or infinite.');

  await chart.draw(`SELECT toDateTime(7200 + 3600 * number, 'Asia/Tokyo') AS at,
    nullIf(1000000 + number, 1000002) AS n FROM numbers(5)`);
  await expect(chart.ticks('y')).toHaveText([0, 1, 2, 3, 4].map((last) => `1,000,00${last}`));
  await expect(chart.ticks('x').first()).toHaveText('11:00Jan 1, 1970');
  await chart.expectTip(chart.dots.first(), 'at 1970-01-01 11:00:00', 'n 1000000');
  await expect(chart.svg.locator('[aria-label=line] path')).toHaveAttribute('d', /^M[^M]+M[^M]+$/);
  await expect(chart.note).toHaveText('Not drawn: 1 row where n is NULL.');

  await chart.draw('SELECT number % 24 AS hour FROM numbers(2400)');
  await expect(chart.bars).toHaveCount(24);
  await chart.expectTip(chart.bars.last(), 'hour 23', 'Rows 100');
  await chart.draw("SELECT toDateTime(1800 + 3600 * (number % 12), 'Asia/Kolkata') AS at FROM numbers(1200)");
  await chart.expectTip(chart.bars.first(), 'at 1970-01-01 06:00', 'Rows 100');
  const [first, second] = await Promise.all([0, 1].map((place) => chart.bars.nth(place).boundingBox()));
  expect(second.x - first.x).toBeCloseTo(first.width + 1, 0);
});
