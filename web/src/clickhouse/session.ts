// What SET and USE have changed, sent with each request. A server's own sessions take one query at a time, expire, and
// are not shared by the nodes behind a load balancer.

import { pause } from '../pause.js';
import type { PackedField, Progress } from '../protocol.js';
import { decodeColumn, toArrays } from '../values/decode.js';
import { unpack } from '../values/unpack.js';
import { Fault, fault } from './exceptions.js';
import { type Answer, type Body, newQueryId, send } from './http.js';
import { blocksOf } from './native.js';
import { unquoted } from './quoting.js';
import type { Server } from './server.js';
import { hasPhrase, isRead, type Statement } from './statements.js';
import { commaSeparated, isWord } from './tokens.js';
import { awaitMutations, writeSettings } from './writing.js';

export type Search = [name: string, value: string][];

/** The default of a server's `max_query_size`. */
const MOST_QUERY_BYTES = 262_144;
const PROGRESS_POLL_MS = 250;

export const changesSession = ({ tokens }: Statement) => isWord(tokens[0], 'SET') || isWord(tokens[0], 'USE');

/** The settings that a statement changes, with `undefined` for DEFAULT. */
function changesOf(statement: Statement): [string, string | undefined][] {
  const { tokens } = statement;
  const needsSession = (what: string) => fault('NOT_IMPLEMENTED', `${what} is not implemented against a server`);
  if (isWord(tokens[0], 'CREATE') && hasPhrase(statement, 'TEMPORARY', 'TABLE'))
    throw needsSession('A temporary table');
  const isPlainUse = tokens.length === (isWord(tokens[1], 'DATABASE') ? 3 : 2);
  if (isWord(tokens[0], 'USE')) {
    if (!isPlainUse) throw fault('SYNTAX_ERROR', 'Against a server, USE takes the name of a database and no parameter');
    return [['database', unquoted(tokens[tokens.length - 1].text)]];
  }
  if (!isWord(tokens[0], 'SET')) return [];
  return commaSeparated(tokens.slice(1)).map(([name, sign, ...rest]) => {
    if (sign && sign.text !== '=') throw needsSession(`SET ${name.text}`);
    const value = rest.length === 1 ? unquoted(rest[0].text) : rest.map((token) => token.text).join('');
    return [unquoted(name.text), !sign ? '1' : isWord(rest[0], 'DEFAULT') ? undefined : value];
  });
}

const isStandardDialect = ([name, value]: Search[0]) => name === 'dialect' && value.toLowerCase() === 'standard';
/** A server has other dialects of its own, and an old one has not the setting. */
const isOwnDialect = ([name, value]: Search[0]) => name === 'dialect' && /^(standard|clickhouse)$/i.test(value);

export class Session {
  /** A copy, so that a later SET does not reach into a call. */
  readonly settings: Map<string, string>;

  /** Each call has a session of its own. */
  constructor(
    readonly server: Server,
    readonly signal: AbortSignal,
    readonly onProgress?: (progress: Progress) => void,
  ) {
    this.settings = new Map(server.settings);
  }

  /** For what must be done even though the call was aborted, or is too short to be worth a KILL. */
  detached(): Session {
    return new Session(this.server, new AbortController().signal);
  }

  isStandard(own: Search): boolean {
    return [...new Map([...this.settings, ...own])].some(isStandardDialect);
  }

  send(body: Body, search: Search, id?: string): Promise<Answer> {
    const length = typeof body === 'string' && 3 * body.length > MOST_QUERY_BYTES ? new Blob([body]).size : 0;
    const room: Search = length > MOST_QUERY_BYTES ? [['max_query_size', String(length + 1)]] : [];
    const all = [...new Map([...room, ...this.settings, ...search])].filter((field) => !isOwnDialect(field));
    return send(this.server.endpoint, all, body, this.signal, id);
  }

  /** `sql` is the statement's text, with whatever has been filled in. */
  async run(statement: Statement, sql: string, search: Search): Promise<Answer> {
    const changes = changesOf(statement);
    if (changes.length === 0) {
      const answer = await this.sendWatched(sql, isRead(statement) ? search : await this.#forWriting(search));
      await awaitMutations(this, statement);
      return answer;
    }
    // SET and USE need a session, so the server checks what they change with a query that has no rows.
    const trial = changes.filter((change): change is Search[0] => change[1] !== undefined);
    const answer = await this.send('SELECT 1 WHERE 0 FORMAT Null', [...search, ...trial]);
    for (const settings of [this.settings, this.server.settings]) {
      for (const [name, value] of changes)
        void (value === undefined ? settings.delete(name) : settings.set(name, value));
    }
    return answer;
  }

  /** Reports its progress until its answer has been read. A page is not shown the headers that tell it meanwhile. */
  async sendWatched(sql: string, search: Search): Promise<Answer> {
    if (!this.onProgress) return this.send(sql, search);
    const [id, polling] = [newQueryId(), new AbortController()];
    // Progress is not worth failing for, and a user may not be allowed to read it.
    this.#pollProgress(id, AbortSignal.any([this.signal, polling.signal])).catch(() => {});
    const { headers, pieces } = await this.send(sql, search, id);
    async function* untilRead(): Answer['pieces'] {
      yield* pieces;
      polling.abort();
    }
    return { headers, pieces: untilRead() };
  }

  async #pollProgress(id: string, ended: AbortSignal): Promise<void> {
    const sql = `SELECT read_rows, read_bytes, total_rows_approx FROM system.processes WHERE query_id = '${id}'`;
    const poller = this.detached();
    for (await pause(PROGRESS_POLL_MS, ended); !ended.aborted; await pause(PROGRESS_POLL_MS, ended)) {
      for (const row of await poller.rows(sql)) {
        const [rowsRead, bytesRead, totalRows] = row.map(Number);
        if (!ended.aborted) this.onProgress?.({ rowsRead, bytesRead, totalRows });
      }
    }
  }

  async #forWriting(search: Search): Promise<Search> {
    const given = [...this.settings, ...search];
    return [...(await writeSettings(this, given)), ...given];
  }

  async execute(body: Body, search: Search = []): Promise<Headers> {
    const { headers, pieces } = await this.send(body, [...search, ['wait_end_of_query', '1']]);
    while (!(await pieces.next()).done);
    return headers;
  }

  async write(body: Body, search: Search = []): Promise<Headers> {
    return this.execute(body, await this.#forWriting(search));
  }

  /** Of a query of our own, which the session's LIMIT must not cut. */
  async rows(sql: string, search: Search = []): Promise<unknown[][]> {
    const uncut = [...this.settings, ...search].filter(([name]) => name === 'limit' || name === 'offset');
    const own: Search = [...uncut.map(([name]): Search[0] => [name, '0']), ['default_format', 'Native']];
    const rows = [];
    for await (const { schema, packed } of blocksOf((await this.send(sql, [...search, ...own])).pieces)) {
      const { rows: count, columns } = unpack(schema, [packed]);
      const values = schema.map(({ layout }, at) => decodeColumn(layout, columns[at], {}));
      for (const row of toArrays(values, count)) rows.push(row);
    }
    return rows;
  }

  /** The columns of a table or a subquery. */
  async describe(what: string, search: Search = []): Promise<Pick<PackedField, 'name' | 'type'>[]> {
    // Named tuples are described on several lines.
    const oneLine = (type: string) => type.replace(/\(\n */g, '(').replace(/\n */g, ' ');
    const rows = (await this.rows(`DESCRIBE TABLE ${what}`, search)) as string[][];
    return rows.map(([name, type]) => ({ name, type: oneLine(type) }));
  }

  /** If something does not fit, it is tried again for a server that takes the years 0 to 9999. */
  async withDates<T>(write: (hasWideDates: boolean) => T): Promise<T> {
    try {
      return write(this.server.hasWideDates ?? false);
    } catch (thrown) {
      if (!(thrown instanceof Fault) || this.server.hasWideDates !== undefined) throw thrown;
      const [day, time] = ["'0001-01-01'", "'9999-01-01 00:00:00'"];
      const sql = `SELECT toString(toDate32(${day})) = ${day} AND toString(toDateTime64(${time}, 0, 'UTC')) = ${time}`;
      const [[isWide]] = await this.rows(sql).catch(() => Promise.reject(thrown));
      return write((this.server.hasWideDates = !!isWide));
    }
  }
}
