// The table function remote(), against a real server behind a proxy that records what is sent.

import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { after, before, describe, it } from 'node:test';

import { open } from 'headrace';

import { failsWith, valueOf } from '../node/support.js';
import { READER, startClickHouse, startMock, until } from './support.js';

const server = await startClickHouse();
const sent = [];
let lastAuthorization;
const proxy = await startMock(async (response, { sql, fields, headers: { authorization } }) => {
  sent.push(sql);
  lastAuthorization = authorization;
  const controller = new AbortController();
  response.on('close', () => controller.abort());
  try {
    const request = {
      method: 'POST',
      body: sql,
      headers: authorization && { authorization },
      signal: controller.signal,
    };
    const answer = await fetch(`${server.url}/?${fields}`, request);
    await pipeline(Readable.fromWeb(answer.body), response.writeHead(answer.status));
  } catch {
    response.destroy();
  }
});
const direct = await open({ server: { url: server.url } });
after(() => Promise.all([direct.close(), proxy.stop(), server.stop()]));

await direct.exec(`
  CREATE DATABASE shop;
  CREATE TABLE shop.orders ENGINE = MergeTree ORDER BY id AS
    SELECT toUInt32(number) AS id, concat('city ', toString(number % 5)) AS city, number / 2 AS total FROM numbers(200000);
  CREATE VIEW shop.failing AS SELECT number + throwIf(number = 3000000) AS n FROM numbers(4000000);
  USE shop`);
const ODD = "it's \\ `x` ') OR 1 --";
await direct.insert('odd name', [{ [ODD]: ODD }, { [ODD]: 'other' }]);

const orders = `remote('${proxy.url}', shop.orders)`;
const lastSelect = () => sent.findLast((sql) => sql.startsWith('SELECT'));

for (const threads of [1, 2]) {
  describe(`remote() on ${threads} threads`, () => {
    let db;
    before(async () => (db = await open({ threads, allowedOrigins: [{ origin: proxy.url, ...READER }] })));
    after(() => db.close());

    it('joins with local tables, and fills them', async () => {
      await db.insert('names', [{ city: 'city 3', name: 'Oslo' }]);
      const joined = await db.query(`SELECT name, count() FROM ${orders} AS o JOIN names USING city GROUP BY name`);
      assert.deepEqual(joined.arrays(), [['Oslo', 40_000]]);
      await db.exec(`CREATE TABLE copy ENGINE = MergeTree ORDER BY id AS SELECT * FROM ${orders}`);
      assert.equal(await valueOf(db, 'SELECT sum(total) FROM copy'), (200_000 * 199_999) / 4);
      assert.equal(await valueOf(db, `SELECT count() FROM remote('${proxy.url}', 'shop', 'orders')`), 200_000);
    });

    it('sends down the columns, the filter and the limit', async () => {
      const result = await db.query(`SELECT id FROM ${orders} WHERE city = 'city 3' AND id < 100 LIMIT 2`);
      assert.deepEqual(result.arrays(), [[3], [8]]);
      assert.equal(
        lastSelect(),
        "SELECT `id`, `city` FROM `shop`.`orders` WHERE `city` = 'city 3' AND `id` < 100 LIMIT 2",
      );
    });

    it('keeps the limit here if a filter stays here', async () => {
      assert.equal(await valueOf(db, `SELECT id FROM ${orders} WHERE id > 5 AND bitCount(id) = 17 LIMIT 1`), 131_071);
      assert.equal(lastSelect(), 'SELECT `id` FROM `shop`.`orders` WHERE `id` > 5');
    });

    it('quotes names and text', async () => {
      const sql = `SELECT * FROM remote('${proxy.url}', 'shop', 'odd name') WHERE {name:Identifier} = {name:String}`;
      assert.deepEqual((await db.query(sql, { params: { name: ODD } })).arrays(), [[ODD]]);
      assert.match(lastSelect(), / WHERE /);
    });

    it("passes on the server's errors, also after the first rows", async () => {
      await failsWith(db.query(`SELECT * FROM remote('${proxy.url}', shop.missing)`), 'UNKNOWN_TABLE');
      const failing = db.query(`SELECT sum(n) FROM remote('${proxy.url}', shop.failing)`);
      await failsWith(failing, 'FUNCTION_THROW_IF_VALUE_IS_NON_ZERO');
    });

    it('ends the query on the server when it is cancelled', async () => {
      const running = () => valueOf(direct, "SELECT count() FROM system.processes WHERE query LIKE 'SELECT `number`%'");
      const controller = new AbortController();
      const call = db.query(`SELECT max(number) FROM remote('${proxy.url}', system.numbers)`, {
        signal: controller.signal,
      });
      const rejection = assert.rejects(call, { name: 'AbortError' });
      await until(async () => (await running()) === 1);
      controller.abort();
      await rejection;
      await until(async () => (await running()) === 0);
    });

    it('reaches only the origins that were allowed', async () => {
      await failsWith(
        db.query(`SELECT * FROM remote('${server.url}', shop.orders)`),
        'ACCESS_DENIED',
        /allowedOrigins/,
      );
    });

    it('leaves credentials and permissions out of a saved file', async () => {
      await db.exec(`CREATE VIEW live AS SELECT count() FROM ${orders}`);
      assert.match(lastAuthorization, /^Basic /);
      const from = await db.save();
      const [denied, anonymous] = await Promise.all(
        [[], [proxy.url]].map((allowedOrigins) => open({ threads: 1, from, allowedOrigins })),
      );
      await failsWith(denied.query('SELECT * FROM live'), 'ACCESS_DENIED');
      assert.deepEqual([await valueOf(anonymous, 'SELECT * FROM live'), lastAuthorization], [200_000, undefined]);
      await Promise.all([denied.close(), anonymous.close()]);
    });

    it('takes no credentials in SQL, and shows none', async () => {
      for (const args of [
        `'${proxy.url}', shop.orders, 'reader', 'sesame'`,
        `'${proxy.url}', 'shop', 'orders', 'reader', 'sesame'`,
        `'${proxy.url.replace('//', '//reader:sesame@')}', shop.orders`,
        `'${proxy.url}/?password=sesame', shop.orders`,
      ]) {
        await failsWith(db.exec(`CREATE VIEW v AS SELECT * FROM remote(${args})`), 'BAD_ARGUMENTS', /^(?![^]*sesame)/);
      }
      const plan = await db.queryText(`EXPLAIN SELECT id FROM ${orders}`);
      assert.match(plan, /ReadFromRemote/);
      assert.doesNotMatch(plan, /sesame|Basic/);
    });
  });
}
