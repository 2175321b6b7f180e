// headrace/fetch, under ClickHouse's own client.

import assert from 'node:assert/strict';
import { after, it } from 'node:test';

import { ClickHouseError, createClient } from '@clickhouse/client-web';
import { open } from 'headrace';
import { createFetch } from 'headrace/fetch';

import { ENDLESS, valueOf } from './support.js';

const db = await open({ threads: 2 });
const fetch = createFetch(db);
const quiet = { level: 127 };
const client = createClient({ fetch, log: quiet });
after(() => db.close());

const rowsOf = async (query, options) => (await client.query({ query, format: 'JSONEachRow', ...options })).json();
const post = (search, body) =>
  fetch(`http://headrace.invalid/?${new URLSearchParams(search)}`, { method: 'POST', body });

it('answers a ping', async () => {
  assert.deepEqual(await client.ping(), { success: true });
  assert.equal(await (await fetch('http://headrace.invalid/ping')).text(), 'Ok.\n');
});

it('has finished a command when it answers', async () => {
  await client.command({
    query: 'CREATE TABLE big ENGINE = MergeTree ORDER BY n AS SELECT number AS n FROM numbers(2000000)',
  });
  assert.equal(await valueOf(db, 'SELECT count() FROM big'), 2_000_000);
});

it('inserts and queries', async () => {
  await client.command({ query: 'CREATE TABLE t (id UInt32, name String, tags Array(String)) ENGINE = Memory' });
  const values = [{ id: 1, name: "a;'é\n", tags: ['x'] }];
  await client.insert({ table: 't', values, format: 'JSONEachRow' });
  await client.insert({ table: 't', values: [[2, 'b']], columns: ['id', 'name'] });
  assert.deepEqual(await rowsOf('SELECT * FROM t ORDER BY id'), [...values, { id: 2, name: 'b', tags: [] }]);
  const { meta, data, rows } = await (await client.query({ query: 'SELECT max(id) AS id FROM t' })).json();
  assert.deepEqual([meta, data, rows], [[{ name: 'id', type: 'UInt32' }], [{ id: 2 }], 1]);
});

it('inserts a binary format', async () => {
  await db.exec('CREATE TABLE binary (n UInt8) ENGINE = Memory');
  const parquet = await db.queryBytes('SELECT 200 AS n', { format: 'Parquet' });
  assert.equal((await post({ query: 'INSERT INTO binary FORMAT Parquet' }, parquet)).status, 200);
  assert.equal(await valueOf(db, 'SELECT n FROM binary'), 200);
});

it('streams a result that has no end', async () => {
  const result = await client.query({
    query: 'SELECT toUInt32(number) AS n FROM system.numbers',
    format: 'JSONEachRow',
  });
  let count = 0;
  for await (const rows of result.stream()) {
    assert.deepEqual(rows[0].json(), { n: count });
    if ((count += rows.length) > 200_000) break;
  }
  assert.ok(count > 200_000);
});

it('binds parameters', async () => {
  const query_params = {
    s: "a\t'\\\n",
    n: -5,
    list: ["it's", 'b'],
    none: null,
    at: new Date(1_700_000_000_123),
    yes: true,
  };
  const query = `SELECT {s:String} AS s, {n:Int8} AS n, {list:Array(String)} AS list, {none:Nullable(Int8)} AS none,
    {at:DateTime64(3)} AS at, {yes:Bool} AS yes`;
  assert.deepEqual(await rowsOf(query, { query_params }), [{ ...query_params, at: '2023-11-14 22:13:20.123' }]);
});

it("takes the client's database and settings for that client alone", async () => {
  await db.exec('CREATE DATABASE shop');
  const own = createClient({ fetch, database: 'shop', clickhouse_settings: { session_timezone: 'Asia/Tokyo' } });
  const query = 'SELECT currentDatabase(), timezone()';
  assert.equal(await (await own.query({ query, format: 'CSV' })).text(), '"shop","Asia/Tokyo"\n');
  assert.equal(await db.queryText(query), 'default\tUTC\n');
});

it('cancels an aborted query', async () => {
  const controller = new AbortController();
  const rejection = assert.rejects(rowsOf(ENDLESS, { abort_signal: controller.signal }), /abort/i);
  await rowsOf('SELECT 1');
  controller.abort();
  await rejection;
});

it('gives errors as a server does', async () => {
  await assert.rejects(rowsOf('SELECT * FROM missing'), (error) => {
    assert.ok(error instanceof ClickHouseError);
    assert.deepEqual([error.code, error.type], ['60', 'UNKNOWN_TABLE']);
    return true;
  });
  const response = await post({}, 'SELECT FROM FROM');
  assert.deepEqual([response.status, response.headers.get('X-ClickHouse-Exception-Code')], [400, '62']);
  assert.match(await response.text(), /^Code: 62\. DB::Exception: .* \(SYNTAX_ERROR\)\n$/);
});

it('fails a stream after its first rows', async () => {
  const query = 'SELECT number, throwIf(number = 300000) FROM numbers(400000)';
  const result = await client.query({ query, format: 'JSONEachRow' });
  await assert.rejects(result.stream().pipeTo(new WritableStream()), /throwIf/);
});

it('changes nothing for a GET', async () => {
  const response = await fetch('http://headrace.invalid/?query=CREATE+DATABASE+never');
  assert.match(await response.text(), /READONLY/);
});

it('takes the settings that clients send for the form of a result', async () => {
  const own = await open({ threads: 1 });
  const ask = (settings) =>
    createFetch(own)(`http://localhost/?default_format=JSONEachRow&${settings}`, {
      method: 'POST',
      body: "SELECT toInt64(1) AS n, toDateTime(0, 'Asia/Tokyo') AS t",
    });
  const settings =
    'output_format_json_quote_64bit_integers=1&date_time_output_format=iso&output_format_json_quote_denormals=0';
  assert.deepEqual(await (await ask(settings)).json(), { n: '1', t: '1970-01-01T00:00:00Z' });
  assert.match(await (await ask('output_format_json_quote_denormals=1')).text(), /UNKNOWN_SETTING/);
  await own.close();
});
