// Files in a page: lists of Blobs, streams, and redirects, of which a browser shows less than Node does.

import { readFileSync } from 'node:fs';

import { ISOLATION } from '../../web/scripts/server.js';
import { inRoot } from '../../web/scripts/shell.js';
import { listen } from '../node/file-server.js';
import { expect, test } from './support.js';

const CSV = 'id,name\n1,Zoë\n2,Li\n';
const CORS = { 'Access-Control-Allow-Origin': '*', 'Access-Control-Allow-Headers': '*' };

const stops = [];
test.afterEach(() => stops.splice(0).forEach((stop) => stop()));

test('loads a list of files and a long stream', async ({ withDatabase }) => {
  const sums = await withDatabase(async (db) => {
    const files = Array.from({ length: 500 }, (_, index) => new File([`n,s\n${index},x\n`], `${index}.csv`));
    const long = new Blob(['s,n\n', `${'x'.repeat(97)},1\n`.repeat(200_000), 'late,0.5']);
    await db.load('listed', files);
    await db.load('streamed', long.stream());
    return db.queryText('SELECT (SELECT sum(n) FROM listed), (SELECT sum(n) FROM streamed)');
  });
  expect(sums).toBe('124750\t200000.5\n');
});

test("follows a redirect of url() only within the page's origin, and takes headers no further", async ({
  page,
  isolated,
}) => {
  const other = await listen(
    (stop) => stops.push(stop),
    (_, response) => response.writeHead(200, CORS).end(CSV),
  );
  const own = await listen(
    (stop) => stops.push(stop),
    ({ url, headers }, response) => {
      const send = (type, body) =>
        response.writeHead(200, { 'Content-Type': type, ...(isolated && ISOLATION) }).end(body);
      const target = { '/here': '/a.csv', '/away': `${other.origin}/a.csv` }[url];
      if (target) response.writeHead(302, { Location: target }).end();
      else if (url === '/') send('text/html', '<!doctype html>');
      else if (/^\/pkg\/[\w.]+$/.test(url))
        send(url.endsWith('.js') ? 'text/javascript' : 'application/wasm', readFileSync(inRoot(url.slice(1))));
      else if (headers['x-key']) send('text/csv', CSV);
      else response.writeHead(401).end();
    },
  );
  await page.goto(own.origin);
  const db = await page.evaluateHandle(async () => {
    const allowedOrigins = [{ origin: location.origin, headers: { 'X-Key': 'k' } }];
    return (await import('/pkg/index.js')).open({ threads: 2, allowedOrigins });
  });
  const count = (db, path) =>
    db.queryText(`SELECT count() FROM url('${location.origin}/${path}')`).catch((error) => error.type);
  expect(await db.evaluate(count, 'here')).toBe('2\n');
  expect(await db.evaluate(count, 'away')).toBe('ACCESS_DENIED');
  expect(other.requests).toEqual([]);

  const load = async (db, path) => (await db.load('t', `/${path}`, { headers: { 'X-Key': 'k' } })).rowCount;
  expect([await db.evaluate(load, 'here'), await db.evaluate(load, 'away')]).toEqual([2, 2]);
  expect(other.requests.map((request) => request['x-key'])).toEqual([undefined]);
});
