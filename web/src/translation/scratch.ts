// The engine beside a server. It holds empty copies of the server's tables, and rows on their way there.

import { quotedName, quotedString, stringList } from '../clickhouse/quoting.js';
import type { Search, Session } from '../clickhouse/session.js';
import type { Connection } from '../client/connection.js';
import type { Bytes, Done, Output, Query } from '../protocol.js';
import { decodeColumn, toArrays } from '../values/decode.js';
import { unpack } from '../values/unpack.js';
import type { TableName } from './plan.js';
import { qualified } from './steps.js';

export interface ServerColumn {
  name: string;
  type: string;
  /** Empty, `DEFAULT`, `MATERIALIZED` or `ALIAS`. */
  kind: string;
  expression: string;
}

export interface ServerTable {
  name: TableName;
  columns: ServerColumn[];
}

export interface Catalog {
  /** The current one. */
  database: string;
  /** Those that have one of the names. */
  databases: string[];
  zone: string;
  tables: ServerTable[];
}

export const isOrdinary = ({ kind }: ServerColumn) => kind === '' || kind === 'DEFAULT';

/** The tables that have one of these names, in lower case. */
export async function catalogOf(session: Session, names: string[], search: Search = []): Promise<Catalog> {
  const list = stringList(['', ...names]);
  const isOwn = (column: string) => `lower(${column}) NOT IN ('system', 'information_schema')`;
  const [[general], rows] = (await Promise.all([
    session.rows(
      `SELECT currentDatabase(), timezone(), groupArrayIf(name, lowerUTF8(name) IN (${list}) AND ${isOwn('name')}) FROM system.databases`,
      search,
    ),
    session.rows(
      `SELECT database, table, name, type, default_kind, default_expression FROM system.columns
       WHERE lowerUTF8(table) IN (${list}) AND (database = currentDatabase() OR lowerUTF8(database) IN (${list}))
         AND ${isOwn('database')} AND default_kind != 'EPHEMERAL'`,
      search,
    ),
  ])) as string[][][];
  const tables = new Map<string, ServerTable>();
  for (const [database, table, name, type, kind, expression] of rows) {
    const key = qualified([database, table]);
    if (!tables.has(key)) tables.set(key, { name: [database, table], columns: [] });
    tables.get(key)!.columns.push({ name, type, kind, expression });
  }
  const [database, zone, databases] = general as unknown as [string, string, string[]];
  return { database, databases, zone, tables: [...tables.values()] };
}

/** A server would fill in a zero. */
export const needsValue = ({ kind, type }: ServerColumn) =>
  !kind && !/^(LowCardinality\()?(Nullable|Array|Map)/.test(type);

function definitionOf(column: ServerColumn, needsDefaults: boolean): string {
  const { name, type, kind, expression } = column;
  const value = isOrdinary(column)
    ? needsDefaults && kind && `DEFAULT ${expression}`
    : `MATERIALIZED defaultValueOfTypeName(${quotedString(type)})`;
  return `${quotedName(name)} ${type} ${value || ''}`;
}

interface CopyOptions {
  needsDefaults: boolean;
  /** Whether a column without NULL and without a default must be given a value. */
  isStandard: boolean;
}

const PLAIN: Search = [['dialect', 'clickhouse']];
/** These are for the server, though the engine knows them too. */
const SERVERS_OWN = ['readonly', 'final', 'database', 'max_execution_time'];

export class Scratch {
  #turn: Promise<unknown> = Promise.resolve();
  #settingNames?: Set<unknown>;
  /** Those of the call whose turn it is. */
  #signal?: AbortSignal;
  #database = 'default';

  constructor(readonly connection: Connection) {}

  /** The task has the engine to itself, and finds it empty. */
  inTurn<T>(signal: AbortSignal, task: () => Promise<T>): Promise<T> {
    const result = this.#turn.then(() => ((this.#signal = signal), task()));
    this.#turn = result
      .catch(() => {})
      .then(() => this.#clear())
      .catch(() => {});
    return result;
  }

  async #clear(): Promise<void> {
    [this.#signal, this.#database] = [undefined, 'default'];
    const tables = await this.rows("SELECT database, name FROM system.tables WHERE database != 'system'");
    await this.run(tables.map((table) => `DROP TABLE ${qualified(table as TableName)};`).join('') + 'SELECT 1');
  }

  /** Of the settings of a call, those that mean something here. */
  async knownSettings(settings: Search): Promise<Search> {
    this.#settingNames ??= new Set((await this.rows('SELECT name FROM system.settings')).flat());
    return settings.filter(([name]) => this.#settingNames!.has(name) && !SERVERS_OWN.includes(name));
  }

  run(sql: string, { settings = PLAIN, ...rest }: Partial<Query> = {}): Promise<Output> {
    const query: Query = {
      sql,
      mode: 'discard',
      parameters: [],
      ...rest,
      settings: [...settings, ['database', this.#database]],
    };
    return this.connection
      .start<Output>({ kind: 'query', query, wantsProgress: false }, { signal: this.#signal })
      .next();
  }

  async rows(sql: string, options: Partial<Query> = {}): Promise<unknown[][]> {
    const { schema, buffers } = await this.run(sql, { ...options, mode: 'columns' });
    const { rows, columns } = unpack(schema, buffers);
    return toArrays(
      schema.map(({ layout }, at) => decodeColumn(layout, columns[at], {})),
      rows,
    );
  }

  async columnsOf(table: TableName): Promise<ServerColumn[]> {
    const rows = (await this.rows(`DESCRIBE TABLE ${qualified(table)}`)) as string[][];
    return rows.map(([name, type, kind, expression]) => ({ name, type, kind, expression }));
  }

  /** Gives the error of a table that the engine cannot have. A statement may not have meant that one. */
  async copy({ database, databases, tables }: Catalog, { needsDefaults, isStandard }: CopyOptions): Promise<unknown> {
    await this.run(
      [database, ...databases].map((name) => `CREATE DATABASE IF NOT EXISTS ${quotedName(name)}`).join(';'),
    );
    this.#database = database;
    let problem: unknown;
    for (const { name, columns } of tables) {
      const definitions = columns.map((column) => definitionOf(column, needsDefaults)).join(', ');
      const required = isStandard ? columns.filter(needsValue) : [];
      try {
        await this.run(`CREATE TABLE ${qualified(name)} (${definitions}) ENGINE = Memory`);
        const commands = required.map((column) => `ALTER COLUMN ${quotedName(column.name)} SET NOT NULL`).join(', ');
        if (commands) await this.run(`ALTER TABLE ${qualified(name)} ${commands}`, { settings: [] });
      } catch (thrown) {
        problem = thrown;
      }
    }
    return problem;
  }

  /** Sends these columns of a table here to a table of the server, in one request. */
  async upload(
    session: Session,
    from: TableName,
    to: TableName,
    columns: string[],
    search: Search = [],
  ): Promise<void> {
    const list = columns.map(quotedName).join(', ');
    const { buffers } = await this.run(`SELECT ${list} FROM ${qualified(from)}`, {
      mode: 'formatted',
      format: 'Native',
    });
    await session.write(new Blob(buffers), [
      ...search,
      ['query', `INSERT INTO ${qualified(to)} (${list}) FORMAT Native`],
    ]);
  }

  async withFile<T>(name: string, pieces: Bytes[], task: () => Promise<T>): Promise<T> {
    await this.connection
      .start<Done>({ kind: 'file', name, contents: new Uint8Array(await new Blob(pieces).arrayBuffer()) })
      .next();
    return task().finally(() => this.connection.start<Done>({ kind: 'file', name }).next());
  }

  close(): Promise<void> {
    return this.connection.close();
  }
}

/** For a table on the server. */
export const structureOf = (columns: ServerColumn[]) =>
  columns.map((column) => definitionOf(column, true).trim()).join(', ');

export const UNSORTED = 'ENGINE = MergeTree ORDER BY tuple()';
