// load(), files on servers, and results as files.

import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { it } from 'node:test';
import { pathToFileURL } from 'node:url';
import { gunzipSync, gzipSync } from 'node:zlib';

import { tableFromArrays, tableFromIPC, tableToIPC } from 'apache-arrow';
import { open } from 'headrace';

import { inRoot } from '../../web/scripts/shell.js';
import { listen, sendRange } from './file-server.js';
import { failsWith, onBothBuilds, valueOf } from './support.js';

const dataset = (name) => inRoot('node_modules/vega-datasets/data', name);
const CSV = 'id,name\n1,Zoë\n2,Li\n';
const ROWS = [
  { id: 1, name: 'Zoë' },
  { id: 2, name: 'Li' },
];

/** Serves one file at every path, and refuses HEAD. */
async function serve(test, bytes, { ranges = true } = {}) {
  const served = await listen(
    (stop) => test.after(stop),
    (request, response) => {
      if (request.method !== 'GET' || request.url === '/secret') response.writeHead(403).end();
      else if (ranges) served.bytes += sendRange(request, response, bytes);
      else response.end(bytes);
    },
  );
  return Object.assign(served, { bytes: 0 });
}

onBothBuilds('files', (db, threads) => {
  const rowsOf = async (table) => (await db.query(`SELECT * FROM ${table}`)).rows();

  it('load from every kind of source', async (test) => {
    const bytes = new TextEncoder().encode(CSV);
    const server = await serve(test, bytes);
    const arrow = tableToIPC(tableFromArrays({ id: Int32Array.of(1, 2), name: ['Zoë', 'Li'] }));
    const sources = [new Blob([CSV]), bytes, bytes.buffer, new Blob([CSV]).stream(), new Response(CSV), gzipSync(CSV)];
    for (const [index, source] of [...sources, `${server.origin}/a.csv?v=1`, arrow].entries()) {
      assert.deepEqual(await db.load(`s${index}`, source), { rowCount: 2, skippedCount: 0, skipped: [] });
      assert.deepEqual(await rowsOf(`s${index}`), ROWS);
    }
    assert.equal((await db.load('by_url', pathToFileURL(dataset('lookup_people.csv')))).rowCount, 9);
    await failsWith(db.load('t', 'no-such-file.csv'), 'FILE_DOESNT_EXIST');
    await failsWith(db.load('t', `${server.origin}/secret`), 'RECEIVED_ERROR_FROM_REMOTE_IO_SERVER', /403/);
    await failsWith(db.load('t', CSV), 'BAD_ARGUMENTS', /Blob/);
    await failsWith(db.load('t', bytes, { seperator: ';' }), 'BAD_ARGUMENTS', /delimiter/);
  });

  it('load with options', async () => {
    const file = Buffer.from('note\n1:Zo\xeb:01/02/2024\nx:Li:\n', 'latin1');
    const layout = { skipLines: 1, header: false, delimiter: ':', encoding: 'latin1', dateOrder: 'dmy' };
    const { rowCount, skipped } = await db.load('o', file, { ...layout, types: { c1: 'UInt8' }, skipBadRows: true });
    assert.equal(rowCount, 1);
    assert.deepEqual(skipped, [{ line: 3, column: 'c1', text: 'x:Li:', message: "Cannot parse 'x' as UInt8" }]);
    assert.deepEqual(await rowsOf('o'), [{ c1: 1, c2: 'Zoë', c3: '2024-02-01' }]);
  });

  it('add nothing when the load is cancelled', async () => {
    const controller = new AbortController();
    const options = { signal: controller.signal, onProgress: () => controller.abort() };
    await assert.rejects(db.load('stopped', dataset('flights-3m.parquet'), options), { name: 'AbortError' });
    await assert.rejects(db.load('stopped', new ReadableStream(), options), { name: 'AbortError' });
    assert.equal(await valueOf(db, 'EXISTS TABLE stopped'), 0);
  });

  it('load every table of vega-datasets', async () => {
    const counts = { 'flights-200k.arrow': 200_000, 'flights-3m.parquet': 3_000_000 };
    for (const name of readdirSync(dataset('.')).filter((name) => /\.(csv|tsv|json|arrow|parquet)$/.test(name))) {
      const text = name in counts ? '' : readFileSync(dataset(name), 'utf8');
      const count =
        counts[name] ?? (name.endsWith('json') ? JSON.parse(text).length : text.trim().split('\n').length - 1);
      if (count === undefined) continue;
      await db.load('vega', dataset(name));
      assert.equal(await valueOf(db, 'SELECT count() FROM vega'), count, name);
      await db.exec('DROP TABLE vega');
    }
  });

  it('on a server are reached only where allowed, and only in the parts that are needed', async (test) => {
    const sql = 'SELECT number AS n, rand64() AS noise FROM numbers(1000000)';
    const parquet = await db.queryBytes(sql, { format: 'Parquet' });
    const [server, plain] = [await serve(test, parquet), await serve(test, parquet, { ranges: false })];
    const from = (origin) => `FROM url('${origin}/a.parquet')`;
    await failsWith(db.query(`SELECT count() ${from(server.origin)}`), 'ACCESS_DENIED', /allowedOrigins/);
    assert.equal(server.requests.length, 0);

    const allowedOrigins = [{ origin: server.origin, headers: { 'X-Key': 'k' } }, plain.origin];
    const allowed = await open({ threads, allowedOrigins });
    test.after(() => allowed.close());
    assert.equal(await valueOf(allowed, `SELECT count() ${from(server.origin)}`), 1e6);
    assert.ok(server.bytes < 70_000, `${server.bytes} bytes for a count`);
    assert.equal(await valueOf(allowed, `SELECT sum(n) ${from(server.origin)} WHERE n >= 999998`), 1999997);
    assert.ok(server.bytes < parquet.length / 8, `${server.bytes} of ${parquet.length} bytes`);
    assert.ok(server.requests.every((headers) => headers['x-key'] === 'k'));
    assert.equal(await valueOf(allowed, `SELECT max(n) ${from(plain.origin)}`), 999999);
    assert.equal(plain.requests.length, 1);

    await db.registerFile('remote.parquet', new URL(`${server.origin}/a`));
    assert.equal(await valueOf(db, "SELECT count() FROM file('remote.parquet')"), 1e6);
  });

  it('are written whole or in pieces', async () => {
    const sql = "SELECT toInt32(number) AS n, '=A1' AS s FROM numbers(100000)";
    const table = tableFromIPC(await db.queryBytes(sql, { format: 'Arrow' }));
    assert.deepEqual([table.numRows, table.get(99999).toJSON()], [100000, { n: 99999, s: '=A1' }]);
    const pieces = [];
    const options = { format: 'CSV', escapeFormulas: true };
    for await (const piece of db.streamBytes(sql, { ...options, compression: 'gzip' })) pieces.push(piece);
    const text = gunzipSync(Buffer.concat(pieces)).toString();
    assert.ok(pieces.length > 1 && text.startsWith(`0,"'=A1"\n`) && text === (await db.queryText(sql, options)));
    assert.equal(JSON.parse(await db.queryText(sql, { format: 'JSON' })).data.length, 100000);
  });
});
