// What SET and USE have changed, sent with each request. A server's own sessions take one query at a time, expire, and
// are not shared by the nodes behind a load balancer.

import type { PackedField } from '../protocol.js';
import { decodeColumn } from '../values/decode.js';
import { unpack } from '../values/unpack.js';
import { fault } from './exceptions.js';
import { type Answer, type Endpoint, send } from './http.js';
import { blocksOf } from './native.js';
import { unquoted } from './quoting.js';
import { hasPhrase, type Statement } from './statements.js';
import { commaSeparated, isWord } from './tokens.js';

export type Search = [name: string, value: string][];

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

export class Session {
  /** A copy, so that a later SET does not reach into a call. */
  private readonly settings: Map<string, string>;

  /** Each call has a session of its own. `shared` is what later calls start from. */
  constructor(
    private readonly endpoint: Endpoint,
    private readonly shared: Map<string, string>,
    private readonly signal: AbortSignal,
  ) {
    this.settings = new Map(shared);
  }

  send(body: BodyInit, search: Search): Promise<Answer> {
    return send(this.endpoint, [...this.settings, ...search], body, this.signal);
  }

  async run(statement: Statement, search: Search): Promise<Answer> {
    const changes = changesOf(statement);
    // SET and USE need a session, so the server checks what they change with a query that has no rows.
    const trial = changes.filter((change): change is Search[0] => change[1] !== undefined);
    const answer = await this.send(changes.length > 0 ? 'SELECT 1 WHERE 0 FORMAT Null' : statement.text, [
      ...search,
      ...trial,
    ]);
    for (const settings of [this.settings, this.shared]) {
      for (const [name, value] of changes)
        void (value === undefined ? settings.delete(name) : settings.set(name, value));
    }
    return answer;
  }

  async execute(body: BodyInit, search: Search = []): Promise<void> {
    const { pieces } = await this.send(body, [...search, ['wait_end_of_query', '1']]);
    while (!(await pieces.next()).done);
  }

  /** The columns of a table or a subquery. */
  async describe(what: string, search: Search = []): Promise<Pick<PackedField, 'name' | 'type'>[]> {
    const { pieces } = await this.send(`DESCRIBE TABLE ${what}`, [...search, ['default_format', 'Native']]);
    const fields = [];
    for await (const { schema, packed } of blocksOf(pieces)) {
      const { columns } = unpack(schema, [packed]);
      const [names, types] = [0, 1].map((at) => decodeColumn({ kind: 'text' }, columns[at], {}) as string[]);
      // Named tuples are described on several lines.
      const oneLine = (type: string) => type.replace(/\(\n */g, '(').replace(/\n */g, ' ');
      fields.push(...names.map((name, row) => ({ name, type: oneLine(types[row]) })));
    }
    return fields;
  }
}
