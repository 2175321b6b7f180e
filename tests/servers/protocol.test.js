// Answers that a healthy server does not give, and the forms of exception that ClickHouse's HTTP interface documents.

import assert from 'node:assert/strict';
import { it } from 'node:test';

import { open } from 'headrace';

import { failsWith } from '../node/support.js';
import { startMock } from './support.js';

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
