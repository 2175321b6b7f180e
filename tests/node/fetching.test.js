// Streams and files on servers: parsing on arrival, retries, redirects and secrets.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { it } from 'node:test';
import { gzipSync } from 'node:zlib';

import { open } from 'headrace';

import { listen, sendRange } from './file-server.js';
import { failsWith, onBothBuilds, valueOf } from './support.js';

const CSV = Buffer.from('id,name\n1,Zoë\n2,Li\n');
const REMOTE = 'RECEIVED_ERROR_FROM_REMOTE_IO_SERVER';

const serve = (test, handle) => listen((stop) => test.after(stop), handle);
const redirect = (response, Location) => response.writeHead(302, { Location }).end();

function deferred() {
  let resolve;
  return Object.assign(new Promise((own) => (resolve = own)), { resolve });
}

function streamOf(bytes, pieceBytes) {
  let offset = 0;
  const pull = (controller) =>
    offset < bytes.length ? controller.enqueue(bytes.slice(offset, (offset += pieceBytes))) : controller.close();
  return new ReadableStream({ pull });
}

onBothBuilds('fetching', (db, threads) => {
  const parquetOf = (rows) =>
    db.queryBytes(`SELECT number AS n, rand64() AS noise FROM numbers(${rows})`, { format: 'Parquet' });

  async function allowing(test, allowedOrigins) {
    const allowed = await open({ threads, allowedOrigins });
    test.after(() => allowed.close());
    return allowed;
  }

  it('parses a download while it arrives', async (test) => {
    const [sawBytes, sawRows, rows] = [deferred(), deferred(), '1,some text\n'.repeat(100_000)];
    const { origin } = await serve(test, async (_, response) => {
      response.write('n,s\n');
      await sawBytes;
      response.write(rows);
      await sawRows;
      response.end(rows);
    });
    function onProgress({ bytesRead, rowsRead }) {
      if (bytesRead > 0) sawBytes.resolve();
      if (rowsRead > 0) sawRows.resolve();
    }
    assert.equal((await db.load('arriving', `${origin}/a.csv`, { onProgress })).rowCount, 200_000);
  });

  it('reads a long stream again when a late value widens a column', async () => {
    const text = Buffer.from(`n,s\n${`1,${'x'.repeat(97)}\n`.repeat(200_000)}0.5,late`);
    await db.load('late', streamOf(text, 70_001));
    assert.equal(await valueOf(db, 'SELECT sum(n) FROM late'), 200_000.5);
  });

  it('takes every format and compression as a stream', async () => {
    const sql = "SELECT number AS n, 'text' AS s FROM numbers(100000)";
    const formats = ['JSONEachRow', 'JSON', 'Parquet', 'Arrow', 'ArrowStream'].map((format) => ({ format }));
    for (const options of [
      ...formats,
      ...['gzip', 'zstd'].map((compression) => ({ format: 'CSVWithNames', compression })),
    ]) {
      await db.load('streamed', streamOf(await db.queryBytes(sql, options), 50_000), { mode: 'replace' });
      assert.equal(await valueOf(db, 'SELECT sum(n) FROM streamed'), 4_999_950_000, JSON.stringify(options));
    }
    await failsWith(db.load('cut', streamOf(gzipSync(CSV).subarray(0, -6), 5)), 'CANNOT_DECOMPRESS');
    await failsWith(db.load('text', streamOf('a,b\n', 2)), REMOTE, /bytes/);
  });

  it('adds nothing from a download that breaks off, and ends one that is cancelled', async (test) => {
    const closed = deferred();
    const { origin } = await serve(test, (request, response) => {
      response.on('close', () => request.url === '/stalled' && closed.resolve());
      response.write(CSV, () => request.url === '/cut' && response.destroy());
    });
    await failsWith(db.load('broken', `${origin}/cut`), REMOTE, /\/cut/);
    const controller = new AbortController();
    const options = { signal: controller.signal, onProgress: () => controller.abort() };
    await assert.rejects(db.load('broken', `${origin}/stalled`, options), { name: 'AbortError' });
    await closed;
    assert.equal(await valueOf(db, 'EXISTS TABLE broken'), 0);
  });

  it('loads a list of URLs', async (test) => {
    const { origin } = await serve(test, (request, response) =>
      request.url === '/gone' ? response.writeHead(404).end() : response.end(CSV),
    );
    const urls = Array.from({ length: 20 }, (_, index) => `${origin}/${index}.csv`);
    await failsWith(db.load('urls', [...urls, `${origin}/gone`]), REMOTE, /\/gone.*404/);
    assert.equal((await db.load('urls', urls)).rowCount, 40);
  });

  it('retries a range that failed for the moment', async (test) => {
    const parquet = await parquetOf(100_000);
    const server = await serve(test, (request, response) => {
      const turn = server.requests.length % 3;
      if (turn === 1) response.writeHead(503).end();
      else if (turn === 2 && server.requests.length > 3) response.destroy();
      else sendRange(request, response, parquet);
    });
    const allowed = await allowing(test, [server.origin]);
    assert.equal(await valueOf(allowed, `SELECT sum(n) FROM url('${server.origin}/a.parquet')`), 4_999_950_000);
  });

  it('stops a range read on abort, and notices a file that changed', async (test) => {
    const [parquet, stalled] = [await parquetOf(100_000), deferred()];
    let version = '"1"';
    const { origin } = await serve(test, (request, response) => {
      if (version === 'stall') stalled.resolve(response);
      else sendRange(request, response, parquet, { ETag: version });
    });
    await db.registerFile('far.parquet', new URL(`${origin}/a.parquet?signature=secret`));
    const [sql, controller] = ["SELECT sum(n) FROM file('far.parquet')", new AbortController()];
    version = 'stall';
    const query = db.query(sql, { signal: controller.signal });
    const closed = once(await stalled, 'close');
    controller.abort();
    await Promise.all([assert.rejects(query, { name: 'AbortError' }), closed]);
    version = '"2"';
    await failsWith(db.query(sql), 'CANNOT_READ_ALL_DATA', /a\.parquet has changed/);
  });

  it('follows a redirect only where it is allowed, and keeps headers to their origin', async (test) => {
    const other = await serve(test, (request, response) => sendRange(request, response, CSV));
    const first = await serve(test, (request, response) => {
      if (request.url === '/here') redirect(response, '/a.csv');
      else if (request.url === '/away') redirect(response, `${other.origin}/a.csv`);
      else if (request.url === '/loop') redirect(response, '/loop');
      else if (request.headers['x-key'] !== 'first') response.writeHead(401).end();
      else sendRange(request, response, CSV);
    });
    const headers = { 'X-Key': 'first' };
    const count = (on, path) => valueOf(on, `SELECT count() FROM url('${first.origin}/${path}')`);
    const narrow = await allowing(test, [{ origin: first.origin, headers }]);
    assert.equal(await count(narrow, 'here'), 2);
    await failsWith(count(narrow, 'away'), 'ACCESS_DENIED', /allowedOrigins/);
    await failsWith(count(narrow, 'loop'), REMOTE, /redirects more than/);
    assert.equal(other.requests.length, 0);

    const wide = await allowing(test, [
      { origin: first.origin, headers },
      { origin: other.origin, headers: { 'X-Other': 'own' } },
    ]);
    assert.equal(await count(wide, 'away'), 2);
    assert.ok(other.requests.every((request) => request['x-other'] === 'own'));
    for (const path of ['here', 'away'])
      assert.equal((await db.load('moved', `${first.origin}/${path}`, { headers })).rowCount, 2);
    await db.registerFile('moved.csv', new URL(`${first.origin}/away`), { headers });
    assert.equal(await valueOf(db, "SELECT count() FROM file('moved.csv')"), 2);
    assert.ok(other.requests.every((request) => !('x-key' in request)));
  });

  it('quotes no query string or credentials in an error', async (test) => {
    const { origin } = await serve(test, (_, response) => response.writeHead(403).end());
    const allowed = await allowing(test, [origin]);
    const withUser = origin.replace('//', '//user:hunter2@');
    for (const url of [`${origin}/a?key=hunter2`, `${withUser}/a`, `${origin}:x/a?key=hunter2`]) {
      const calls = [
        () => db.load('t', url),
        () => db.registerFile('f', URL.canParse(url) ? new URL(url) : 0),
        () => db.query(`SELECT * FROM url('${url}')`),
        () => allowed.query(`SELECT * FROM url('${url}')`),
        () => allowed.query(`SELECT * FROM url('${url}' '${url}'`),
        () => db.load('t', origin, { headers: { Key: 'hunter2\0' } }),
      ];
      for (const call of calls) {
        await assert.rejects(
          call,
          (error) => (assert.doesNotMatch(error.stack, /hunter2/), error.name === 'HeadraceError'),
        );
      }
    }
  });
});
