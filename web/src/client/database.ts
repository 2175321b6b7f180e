// The database, as the app holds it.

/// <reference lib="esnext.disposable" preserve="true" />

import type { Bytes, Done, Output, Progress, Query, Request } from '../protocol.js';
import { joined } from '../values/bytes.js';
import type { DateForm, ExactForms } from '../values/decode.js';
import { encodeValue } from '../values/encode.js';

import { encodeRows, type InsertData } from '../values/rows.js';
import { onAbort } from './aborting.js';
import { bind, type Params } from './binding.js';
import type { Call, Channel } from './connection.js';
import { clientError } from './error.js';
import { Files, type FileSources } from './files.js';
import {
  insertResult,
  type InsertResult,
  loadSettings,
  type LoadOptions,
  loadResult,
  type LoadResult,
} from './loading.js';
import { MEMORY_QUERY, type MemoryUse } from './memory.js';
import { Result, type Row } from './result.js';
import type { FileSource, PathOf } from './sources.js';
import { type Sql, sql as fragment } from './sql.js';
import { traceLimit, type TraceOption } from './trace.js';
import { allOrNothing, COMMITTED_ONLY, type Transaction } from './transaction.js';
import { keepWatching } from './watch.js';

export interface Info {
  /** `mt` runs on shared memory, `st` on one thread. With `server`, no engine runs here and `threads` is 0. */
  build: 'st' | 'mt' | 'server';
  threads: number;
  /** The dialect that the database was opened with. A later `SET dialect` does not show here. */
  dialect: 'standard' | 'clickhouse';
  /** Why there are fewer threads than were wanted. */
  reason?: string;
  /** Only with `persist`. A browser may evict `best-effort` storage, and keeps `persistent` until the user clears it. */
  storage?: 'best-effort' | 'persistent';
}

export interface CallOptions {
  /** Values for `{name:Type}` in the SQL, or an array of those for `$1`, `$2` and so on. */
  params?: Params;
  /** Settings for this call alone. */
  settings?: Record<string, string | number | bigint | boolean | undefined>;
  /** Cancels the call, which then rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Called some twenty times a second, and once at the end. */
  onProgress?: (progress: Progress) => void;
}

export interface QueryOptions extends CallOptions {
  /** Gives values in their exact form even where the plain one would do: all, or these kinds. */
  exact?: boolean | ExactForms;
  /** Whether a DATE is a string like `2024-03-01`, or a `Date` at midnight in UTC. The default is that of `open`. */
  dates?: DateForm;
  /** Records what the executor does, as the result's `trace`. */
  trace?: TraceOption;
}

export interface WatchOptions extends Pick<QueryOptions, 'params' | 'settings' | 'exact' | 'dates'> {
  /** Ends the watch. */
  signal?: AbortSignal;
  /** Called when a run or the callback fails. The watch goes on. The default writes to the console. */
  onError?: (error: unknown) => void;
}

export interface FormatOptions extends CallOptions {
  /** The default is TSV. A `FORMAT` clause in the SQL takes precedence. */
  format?: string;
  /** In CSV and TSV, puts an apostrophe before text that a spreadsheet would run. On by default in the standard dialect. */
  escapeFormulas?: boolean;
}

export interface BytesOptions extends FormatOptions {
  compression?: 'gzip' | 'zstd';
}

/** What one processor of a query's pipeline did. */
export interface ProcessorProfile {
  /** The same for all processors of one step of the plan. */
  stepId: number;
  step: string;
  processor: string;
  inputRows: number;
  outputRows: number;
  workCalls: number;
  busyMs: number;
  /** The threads that it worked on. 0 is the engine's own. */
  threads: number[];
}

const whole = (buffers: Bytes[]) => (buffers.length === 1 ? buffers[0] : joined(buffers));

const given = <T>(record: Record<string, T> = {}) => Object.entries(record).filter((pair) => pair[1] !== undefined);

export const settingList = (...records: CallOptions['settings'][]): [string, string][] =>
  records.flatMap((record) => given(record).map(([name, value]): [string, string] => [name, String(value)]));

function checkString(value: unknown, what: string): void {
  if (typeof value !== 'string') throw clientError('BAD_ARGUMENTS', `${what} must be a string, not ${typeof value}`);
}

/** A generator's body has not run before its first `next`, so it could not cancel a stream that is never read. */
function cancelling<T>(blocks: AsyncGenerator<T, void>, cancel: () => void): AsyncIterableIterator<T> {
  return {
    next: () => blocks.next(),
    return() {
      cancel();
      return blocks.return();
    },
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

const LEFT_EARLY = Symbol();

// Where the symbol is missing, compilers of `await using` look for this one.
const asyncDispose: symbol = Symbol.asyncDispose ?? Symbol.for('Symbol.asyncDispose');

/** What `open` hands to a database besides its connection. */
interface Setup {
  info: Info;
  dates?: DateForm;
  pathOf?: PathOf;
}

export function checkDateForm(dates: unknown): void {
  if (dates !== undefined && dates !== 'string' && dates !== 'Date') {
    throw clientError('BAD_ARGUMENTS', "dates must be 'string' or 'Date'");
  }
}

export class Database {
  readonly #connection: Channel;
  readonly #setup: Setup;
  readonly #files: Files;
  readonly info: Readonly<Info>;
  /** The threads that queries run on. */
  readonly threads: number;
  /** The same as `close`. */
  declare readonly [Symbol.asyncDispose]: () => Promise<void>;

  /** @internal */
  constructor(connection: Channel, setup: Setup) {
    this.#files = new Files(connection, setup.pathOf);
    this.#connection = connection;
    this.#setup = setup;
    this.info = setup.info;
    this.threads = setup.info.threads;
    Object.defineProperty(this, asyncDispose, { value: () => this.close() });
  }

  /** Vue puts plain objects behind a proxy, through which private fields cannot be read. */
  get [Symbol.toStringTag](): string {
    return 'Database';
  }

  #resultOf<T>(output: Output, startedAt: number, { exact, dates = this.#setup.dates }: QueryOptions): Result<T> {
    return new Result<T>(output, startedAt, exact, dates);
  }

  #queryOf(sql: string | Sql, mode: Query['mode'], options: BytesOptions & QueryOptions): Query {
    checkDateForm(options.dates);
    const dialect = String(options.settings?.dialect ?? this.info.dialect);
    const { text, params } = bind(sql, options.params, dialect === 'standard');
    const output = {
      output_format_escape_formulas: options.escapeFormulas,
      output_format_compression: options.compression,
      output_trace_events: traceLimit(options.trace),
    };
    return {
      sql: text,
      mode,
      format: options.format,
      settings: settingList(options.settings, output),
      parameters: given(params).map(([name, value]) => [name, encodeValue(value, `parameter ${name}`)]),
    };
  }

  #start(sql: string | Sql, mode: Query['mode'], options: BytesOptions & QueryOptions): Call<Output> {
    const query = this.#queryOf(sql, mode, options);
    return this.#connection.start<Output>({ kind: 'query', query, wantsProgress: !!options.onProgress }, options);
  }

  /** Runs statements that are separated by semicolons, and discards their results. */
  async exec(sql: string | Sql, options: CallOptions = {}): Promise<void> {
    await this.#start(sql, 'discard', options).next();
  }

  /** Runs a SELECT, discards its rows, and tells what each processor did: `EXPLAIN ANALYZE` as data. */
  async profile(sql: string | Sql, options: CallOptions = {}): Promise<ProcessorProfile[]> {
    const settings = { ...options.settings, output_processors_profile: true };
    return (await this.query<ProcessorProfile>(sql, { ...options, settings })).rows();
  }

  /** Runs one or more statements, and gives the result of the last. */
  async query<T = Row>(sql: string | Sql, options: QueryOptions = {}): Promise<Result<T>> {
    const startedAt = performance.now();
    return this.#resultOf<T>(await this.#start(sql, 'columns', options).next(), startedAt, options);
  }

  /** A template tag that binds its values as parameters, and gives the rows. */
  readonly sql = async <T = Row>(strings: TemplateStringsArray, ...values: unknown[]): Promise<T[]> =>
    (await this.query<T>(fragment(strings, ...values))).rows();

  /** Keeps all that the task writes through `tx`, or none of it if it throws. Other calls see nothing of it until then. */
  async transaction<T>(task: (tx: Transaction) => T | Promise<T>): Promise<T> {
    this.#checkLocal('transaction');
    if (typeof task !== 'function') throw clientError('BAD_ARGUMENTS', 'transaction() needs a function to call');
    return this.#connection.exclusively((channel) => allOrNothing(new Database(channel, this.#setup), task));
  }

  /** Gives the result a block at a time, as fast as they are taken. Leaving the loop cancels the query. */
  stream<T = Row>(sql: string | Sql, options: QueryOptions = {}): AsyncIterableIterator<Result<T>> {
    const startedAt = performance.now();
    return this.#streamed(
      () => this.#start(sql, 'stream', options),
      (output) => this.#resultOf<T>(output, startedAt, options),
    );
  }

  /** Gives what `queryBytes` would, a piece at a time. */
  streamBytes(sql: string | Sql, options: BytesOptions = {}): AsyncIterableIterator<Uint8Array<ArrayBuffer>> {
    return this.#streamed(
      () => this.#start(sql, 'formattedStream', options),
      (output) => whole(output.buffers),
    );
  }

  #streamed<T>(start: () => Call<Output>, itemOf: (output: Output) => T) {
    let call: Call<Output> | undefined;
    let refusal: unknown;
    try {
      call = start();
    } catch (thrown) {
      refusal = thrown;
    }
    async function* blocks() {
      if (!call) throw refusal;
      try {
        for (let isDone = false; !isDone;) {
          const output = await call.next();
          isDone = output.isDone;
          // The engine makes the next block while this one is read.
          if (!isDone) call.pull();
          const hasRows = output.buffers.some((buffer) => buffer.length > 0);
          if (hasRows || output.totals || output.trace) yield itemOf(output);
        }
      } catch (thrown) {
        if (thrown !== LEFT_EARLY) throw thrown;
      }
    }
    return cancelling(blocks(), () => call?.cancel(LEFT_EARLY));
  }

  /** The results of all the statements, in a format. */
  async queryBytes(sql: string | Sql, options: BytesOptions = {}): Promise<Uint8Array<ArrayBuffer>> {
    return whole((await this.#start(sql, 'formatted', options).next()).buffers);
  }

  /** The results of all the statements as text, which is empty if they have none. */
  async queryText(sql: string | Sql, options: FormatOptions = {}): Promise<string> {
    return new TextDecoder('utf-8', { ignoreBOM: true }).decode(await this.queryBytes(sql, options));
  }

  /** Adds rows, wholly or not at all, and creates the table if there is none. */
  async insert(table: string, data: InsertData, options: Pick<CallOptions, 'signal'> = {}): Promise<InsertResult> {
    checkString(table, 'The name of the table');
    const rows = encodeRows(data);
    const transfer = rows.columns.flatMap((column) => column.batches.map((batch) => batch.buffer));
    const output = await this.#connection.start<Output>({ kind: 'insert', table, rows }, options, transfer).next();
    return insertResult(output, rows);
  }

  /** Adds the rows of files, all or none, and creates the table if there is none. A string is a URL or a path. */
  async load(table: string, sources: FileSources, options: LoadOptions = {}): Promise<LoadResult> {
    checkString(table, 'The name of the table');
    const settings = settingList(options.settings, loadSettings(options));
    const loading = { table, format: options.format, replaces: options.mode === 'replace', settings };
    return loadResult(await this.#files.load(sources, loading, options));
  }

  /** Lets SQL read this source as `file('name')`. A string is the file's text. */
  async registerFile(name: string, source: FileSource, options: Pick<LoadOptions, 'headers'> = {}): Promise<void> {
    checkString(name, 'The name of the file');
    await this.#files.register(
      name,
      typeof source === 'string' ? new TextEncoder().encode(source) : source,
      options.headers,
    );
  }

  /** Forgets a file. Queries that are reading it finish. */
  async unregisterFile(name: string): Promise<void> {
    checkString(name, 'The name of the file');
    await this.#connection.start<Done>({ kind: 'file', name }).next();
  }

  /** Calls back with the query's result, now and whenever what it reads has changed. Gives the function that stops. */
  watch<T = Row>(sql: string | Sql, callback: (result: Result<T>) => unknown, options: WatchOptions = {}): () => void {
    if (typeof callback !== 'function') throw clientError('BAD_ARGUMENTS', 'watch() needs a function to call back');
    const { signal, onError = console.error } = options;
    const query = this.#queryOf(sql, 'columns', options);
    // A query that wrote would set itself off without end.
    query.settings.push(...COMMITTED_ONLY);
    const ask = async (request: Request, signal: AbortSignal) =>
      this.#connection.start<Output>(request, { signal }).next();
    const run = async (signal: AbortSignal): Promise<Result<T>> => {
      const startedAt = performance.now();
      return this.#resultOf<T>(await ask({ kind: 'query', query, wantsProgress: false }, signal), startedAt, options);
    };
    const stopping = new AbortController();
    const stop = () => stopping.abort();
    if (signal?.aborted) stop();
    else onAbort(stopping.signal, onAbort(signal, stop));
    const nextChange = (signal: AbortSignal) => ask({ kind: 'watch', query }, signal);
    void keepWatching({ nextChange, run, onResult: callback, onError }, stopping.signal);
    return stop;
  }

  /** The whole database as one file, for the option `from` of `open`. */
  async save(options: Pick<CallOptions, 'signal'> = {}): Promise<Uint8Array<ArrayBuffer>> {
    const pieces = new Array<Bytes>();
    for await (const piece of this.streamSave(options)) pieces.push(piece);
    return whole(pieces);
  }

  /** Gives what `save` would, a piece at a time. */
  streamSave(options: Pick<CallOptions, 'signal'> = {}): AsyncIterableIterator<Uint8Array<ArrayBuffer>> {
    const start = () => {
      this.#checkLocal('save');
      return this.#connection.start<Output>({ kind: 'save' }, options);
    };
    return this.#streamed(start, (output) => whole(output.buffers));
  }

  /** How much memory is in use, and by which tables. */
  async memory(): Promise<MemoryUse> {
    this.#checkLocal('memory');
    return (
      await this.query<MemoryUse>(MEMORY_QUERY, { settings: { dialect: 'clickhouse', limit: 0, offset: 0 } })
    ).rows()[0];
  }

  #checkLocal(call: string): void {
    if (this.info.build === 'server')
      throw clientError('NOT_IMPLEMENTED', `${call}() is not implemented against a server`);
  }

  /** Calls that are under way reject. The workers end and free all memory, unless the page has another `db` on them. */
  close(): Promise<void> {
    return this.#connection.close();
  }
}
