// Runs what a request asks for, and answers as a ClickHouse server would.

import { failureOf as asFailure } from '../clickhouse/exceptions.js';
import type { Database } from '../client/database.js';

import type { Bytes, Failure, Progress } from '../protocol.js';
import { readRequest } from './requests.js';

/** As on a server, an error that comes before this much output has a status of its own. */
const BUFFERED_BYTES = 1 << 20;

const STATUSES: [types: RegExp, status: number][] = [
  [/^UNKNOWN_(TABLE|DATABASE|FUNCTION|IDENTIFIER|TYPE|FORMAT|SETTING|STORAGE|AGGREGATE_FUNCTION)$/, 404],
  [/^(SYNTAX_ERROR|BAD_ARGUMENTS|TYPE_MISMATCH|INCORRECT_DATA|CANNOT_PARSE_.*)$/, 400],
  [/^(ACCESS_DENIED|READONLY)$/, 403],
  [/^NOT_IMPLEMENTED$/, 501],
];

const failureOf = (thrown: unknown) => asFailure(thrown, 'BAD_ARGUMENTS');

const exceptionText = ({ code, type, message }: Failure) =>
  `Code: ${code}. DB::Exception: ${message.replace(/[.?]?$/, (mark) => mark || '.')} (${type})\n`;

function refusal(failed: Failure, headers: Headers): Response {
  headers.set('X-ClickHouse-Exception-Code', String(failed.code));
  const status = STATUSES.find(([types]) => types.test(failed.type))?.[1] ?? 500;
  return new Response(exceptionText(failed), { status, headers });
}

function exceptionFrame(failed: Failure, tag: string): Bytes {
  const [encoder, text] = [new TextEncoder(), exceptionText(failed)];
  const length = encoder.encode(text).length;
  return encoder.encode(`\r\n__exception__\r\n${tag}\r\n${text}${length} ${tag}\r\n__exception__\r\n`);
}

/** After an exception the body breaks off, so that a reader who misses the frame does not take it for whole. */
function bodyOf(first: Bytes[], rest: AsyncIterator<Bytes>, tag: string, signal: AbortSignal) {
  let ending: Error | undefined;
  return new ReadableStream<Bytes>(
    {
      start: (controller) => first.forEach((piece) => controller.enqueue(piece)),
      async pull(controller) {
        if (ending) throw ending;
        try {
          const next = await rest.next();
          if (next.done) controller.close();
          else controller.enqueue(next.value);
        } catch (thrown) {
          if (signal.aborted) throw signal.reason;
          ending = new Error(exceptionText(failureOf(thrown)));
          controller.enqueue(exceptionFrame(failureOf(thrown), tag));
        }
      },
      cancel: async () => void (await rest.return?.()),
    },
    { highWaterMark: 0 },
  );
}

const summaryOf = ({ rowsRead, bytesRead, totalRows }: Progress) =>
  JSON.stringify({ read_rows: `${rowsRead}`, read_bytes: `${bytesRead}`, total_rows_to_read: `${totalRows}` });

async function run(db: Database, request: Request, signal: AbortSignal, headers: Headers, tag: string) {
  const { sql, file, mayStream, ...options } = await readRequest(request);
  const onProgress = (progress: Progress) => headers.set('X-ClickHouse-Summary', summaryOf(progress));
  if (file) await db.registerFile(file.name, file.bytes);
  try {
    const pieces = db.streamBytes(sql, { ...options, signal, onProgress });
    const first: Bytes[] = [];
    // A client may cancel the body at once, so a write is finished before the answer.
    for (let length = 0; !mayStream || length < BUFFERED_BYTES;) {
      const next = await pieces.next();
      if (next.done) break;
      first.push(next.value);
      length += next.value.length;
    }
    return new Response(bodyOf(first, pieces, tag, signal), { headers });
  } finally {
    if (file) await db.unregisterFile(file.name);
  }
}

export async function answer(db: Database, request: Request, signal: AbortSignal): Promise<Response> {
  signal.throwIfAborted();
  const { pathname, searchParams } = new URL(request.url);
  if (pathname.endsWith('/ping') || (request.method !== 'POST' && !searchParams.has('query')))
    return new Response('Ok.\n');
  const tag = String.fromCharCode(...crypto.getRandomValues(new Uint8Array(16)).map((byte) => 97 + (byte % 26)));
  const headers = new Headers({
    'X-ClickHouse-Query-Id': encodeURI(searchParams.get('query_id') ?? tag),
    'X-ClickHouse-Exception-Tag': tag,
  });
  try {
    return await run(db, request, signal, headers, tag);
  } catch (thrown) {
    signal.throwIfAborted();
    return refusal(failureOf(thrown), headers);
  }
}
