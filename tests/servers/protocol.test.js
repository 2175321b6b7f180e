// Answers that a healthy server does not give, and the forms of exception that ClickHouse's HTTP interface documents.

import assert from 'node:assert/strict';
import { it } from 'node:test';

import { gzipSync } from 'node:zlib';
import { open } from 'headrace';

import { failsWith } from '../node/support.js';
import { startMock, until } from './support.js';

const TAG = 'dngjzjnxkvlwkeua';
const EXCEPTION = 'Code: 241. DB::Exception: Too much. (MEMORY_LIMIT_EXCEEDED) (version 25.11.1.1 (official build))\n';
const frame = (tag) => `\r\n__exception__\r\n${tag}\r\n${EXCEPTION}${EXCEPTION.length} ${tag}\r\n__exception__\r\n`;
const tagged = { 'X-ClickHouse-Exception-Tag': TAG };

const engine = await open({ threads: 1 });
const rows = await engine.queryBytes('SELECT number FROM numbers(50000)', { format: 'Native' });
await engine.close();

/** A database on a server that lets it open, and then does `answer`. */
async function connect(context, answer) {
  const mock = await startMock((response, request) =>
    request.sql === 'SELECT 1' ? response.end(rows) : answer(response, request),
  );
  context.after(mock.stop);
  return open({ server: { url: mock.url } });
}

async function drain(stream) {
  while (!(await stream.next()).done);
}

const breakOff = (response, last) => response.write(last, () => response.socket.end());

const FAULTS = {
  'a framed exception, and then no more': [
    tagged,
    (response) => breakOff(response, frame(TAG)),
    'MEMORY_LIMIT_EXCEEDED',
  ],
  'a framed exception at the end': [tagged, (response) => response.end(frame(TAG)), 'MEMORY_LIMIT_EXCEEDED'],
  'a bare exception at the end': [{}, (response) => response.end(EXCEPTION), 'MEMORY_LIMIT_EXCEEDED'],
  'a lost connection between two blocks': [tagged, (response) => breakOff(response, rows), 'NETWORK_ERROR'],
  'a framed exception whose header a page is not shown': [
    {},
    (response) => response.end(frame(TAG)),
    'MEMORY_LIMIT_EXCEEDED',
  ],

  'half a block': [tagged, (response) => response.end(rows.subarray(0, 100)), 'CANNOT_READ_ALL_DATA'],
};

for (const [title, [headers, finish, type]] of Object.entries(FAULTS)) {
  it(`fails a stream that has ${title}`, async (context) => {
    const db = await connect(context, (response) => {
      response.writeHead(200, headers).write(rows);
      finish(response);
    });
    await failsWith(drain(db.stream('SELECT 2')), type);
  });
}

it('fails a stream that ends in a very long bare exception', async (context) => {
  const db = await connect(context, (response) => response.end(`1\n${EXCEPTION.replace('Too', 'o'.repeat(50_000))}`));
  await failsWith(drain(db.streamBytes('SELECT 2')), 'RECEIVED_ERROR_FROM_REMOTE_IO_SERVER', /MEMORY_LIMIT_EXCEEDED/);
});

it('reads a gzip body, and fails one that is cut off', async (context) => {
  const whole = gzipSync('1\n'.repeat(100_000));
  const bodies = [whole, whole.subarray(0, -8), whole.subarray(0, 100)];
  const db = await connect(context, (response) =>
    response.writeHead(200, { 'Content-Encoding': 'gzip' }).end(bodies.shift()),
  );
  assert.equal((await db.queryText('SELECT 2')).length, 200_000);
  while (bodies.length > 0) await failsWith(db.queryText('SELECT 2'), 'NETWORK_ERROR');
});

it("is not held to the time limit of Node's fetch", async (context) => {
  context.mock.method(globalThis, 'fetch', () => Promise.reject(new Error('Headers Timeout Error')));
  const db = await connect(context, (response) => response.end('2\n'));
  assert.equal(await db.queryText('SELECT 2'), '2\n');
});

it('stops a query by taking its id if KILL is refused, and warns if that is too', async (context) => {
  const [warn, asked] = [context.mock.method(console, 'warn', () => {}), []];
  const denied = 'Code: 497. DB::Exception: Not enough privileges. (ACCESS_DENIED)';
  let [controller, mayReplace] = [];
  const mock = await startMock((response, { sql, fields }) => {
    const replaces = fields.has('replace_running_query');
    if (sql === 'SELECT 2' || replaces) asked.push(fields.get('query_id'));
    if (sql === 'SELECT 2') controller.abort();
    else if (sql.startsWith('KILL') || (replaces && !mayReplace)) response.writeHead(403).end(denied);
    else response.end(rows);
  });
  context.after(mock.stop);
  const db = await open({ server: { url: mock.url } });
  for (mayReplace of [true, false]) {
    controller = new AbortController();
    await assert.rejects(db.query('SELECT 2', { signal: controller.signal }), { name: 'AbortError' });
    await until(() => asked.length === (mayReplace ? 2 : 4));
  }
  await until(() => warn.mock.callCount() > 0);
  assert.deepEqual([asked[1], asked[3], warn.mock.callCount()], [asked[0], asked[2], 1]);
  assert.match(warn.mock.calls[0].arguments[0], new RegExp(`${asked[2]}.*Not enough privileges`));
});

it('kills a statement that a gateway has given up on', async (context) => {
  const asked = [];
  const db = await connect(context, (response, { sql }) => response.writeHead(asked.push(sql) === 1 ? 504 : 200).end());
  await failsWith(db.query('SELECT 2'), 'RECEIVED_ERROR_FROM_REMOTE_IO_SERVER', /504/);
  await until(() => asked[1]?.startsWith('KILL QUERY'));
});

it('takes a frame with another tag for data', async (context) => {
  const db = await connect(context, (response) => response.writeHead(200, tagged).end(frame('aaaaaaaaaaaaaaaa')));
  assert.equal(await db.queryText('SELECT 2'), frame('aaaaaaaaaaaaaaaa'));
});

it('reads an exception that comes with status 200 and its code in a header', async (context) => {
  const db = await connect(context, (response) =>
    response.writeHead(200, { 'X-ClickHouse-Exception-Code': 241 }).end(EXCEPTION),
  );
  await assert.rejects(db.exec('SELECT 2'), { code: 241, message: 'Too much (MEMORY_LIMIT_EXCEEDED)' });
});

it("takes a result's statistics from the summary", async (context) => {
  const summary = { 'X-ClickHouse-Summary': '{"read_rows":"7","read_bytes":"56","memory_usage":"900"}' };
  const db = await connect(context, (response) => response.writeHead(200, summary).end(rows));
  const { rowsRead, bytesRead, peakMemory } = (await db.query('SELECT 2')).stats;
  assert.deepEqual([rowsRead, bytesRead, peakMemory], [7, 56, 900]);
});

it("does not take a proxy's page for a result, and follows no redirect", async (context) => {
  const answers = [
    [502, {}],
    [200, { 'Content-Type': 'text/html' }],
    [307, { Location: '/elsewhere' }],
  ];
  const db = await connect(context, (response) => response.writeHead(...answers.shift()).end('<html>'));
  await failsWith(db.queryText('SELECT 2'), 'RECEIVED_ERROR_FROM_REMOTE_IO_SERVER', /502/);
  await failsWith(db.queryText('SELECT 2'), 'RECEIVED_ERROR_FROM_REMOTE_IO_SERVER', /200/);
  await failsWith(db.queryText('SELECT 2'), 'NETWORK_ERROR', /redirect/);
});

it('refuses wrong options without quoting them', async (context) => {
  const mock = await startMock((response) => response.socket.destroy());
  context.after(mock.stop);
  const { url } = mock;
  const withoutSecret = /^(?![^]*hunter2)/;
  for (const server of [
    url,
    {},
    { url: url.replace('//', '//me:hunter2@') },
    { url, pasword: 'hunter2' },
    { url, headers: { key: 'hunter2\n2' } },
  ]) {
    await failsWith(open({ server }), 'BAD_ARGUMENTS', withoutSecret);
  }
  await failsWith(open({ server: { url: `${url}/?key=hunter2` } }), 'NETWORK_ERROR', withoutSecret);
});
