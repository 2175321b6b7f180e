// The entry `headrace/kysely`: a dialect for Kysely, which writes PostgreSQL's SQL.

import {
  type CompiledQuery,
  type DatabaseConnection,
  type DatabaseIntrospector,
  type Dialect,
  type DialectAdapter,
  type Driver,
  type Kysely,
  PostgresAdapter,
  PostgresQueryCompiler,
  type QueryCompiler,
  type QueryResult,
  type SchemaMetadata,
  sql,
  type TableMetadata,
} from 'kysely';
import type { Database } from './client/database.js';
import type { Transaction } from './client/transaction.js';

const STANDARD = { dialect: 'standard' };
const ROLLED_BACK = new Error('Kysely rolled the transaction back');

class HeadraceConnection implements DatabaseConnection {
  #transaction?: { tx: Transaction; end(keeps: boolean): Promise<void> };

  constructor(private readonly db: Database) {}

  async executeQuery<R>({ sql, parameters, query }: CompiledQuery): Promise<QueryResult<R>> {
    const result = await (this.#transaction?.tx ?? this.db).query<R>(sql, { params: parameters, settings: STANDARD });
    const count = query.kind === 'SelectQueryNode' ? undefined : result.affectedRows;
    return { rows: result.rows(), numAffectedRows: count === undefined ? undefined : BigInt(count) };
  }

  async *streamQuery<R>({ sql, parameters }: CompiledQuery): AsyncIterableIterator<QueryResult<R>> {
    const blocks = (this.#transaction?.tx ?? this.db).stream<R>(sql, { params: parameters, settings: STANDARD });
    for await (const block of blocks) yield { rows: block.rows() };
  }

  /** Kysely ends a transaction with a call, and Headrace when its function returns. So that function waits for the call. */
  begin(): Promise<void> {
    return new Promise((onBegun, onFailure) => {
      const ended: Promise<void> = this.db.transaction(
        (tx) =>
          new Promise<void>((commit, rollBack) => {
            const end = (keeps: boolean) => (keeps ? commit() : rollBack(ROLLED_BACK), ended);
            this.#transaction = { tx, end };
            onBegun();
          }),
      );
      ended.catch(onFailure);
    });
  }

  async end(keeps: boolean): Promise<void> {
    const transaction = this.#transaction;
    this.#transaction = undefined;
    await transaction?.end(keeps).catch((thrown) => {
      if (thrown !== ROLLED_BACK) throw thrown;
    });
  }
}

class HeadraceAdapter extends PostgresAdapter {
  /** Migrations run in a transaction, and only one of those writes at a time. */
  override async acquireMigrationLock(): Promise<void> {}

  override async releaseMigrationLock(): Promise<void> {}
}

interface ColumnRow {
  schema: string;
  table: string;
  kind: string;
  name: string;
  type: string;
  nullable: string;
  fallback: string | null;
}

class HeadraceIntrospector implements DatabaseIntrospector {
  constructor(private readonly db: Kysely<unknown>) {}

  async getSchemas(): Promise<SchemaMetadata[]> {
    return (await sql<SchemaMetadata>`SELECT name FROM system.databases ORDER BY name`.execute(this.db)).rows;
  }

  async getTables({ withInternalKyselyTables = false } = {}): Promise<TableMetadata[]> {
    const { rows } = await sql<ColumnRow>`
      SELECT table_schema AS "schema", table_name AS "table", table_type AS kind, column_name AS name, data_type AS type,
        is_nullable AS nullable, column_default AS fallback
      FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
      ORDER BY table_schema, table_name, ordinal_position`.execute(this.db);
    const tables: TableMetadata[] = [];
    for (const { schema, table, kind, name, type, nullable, fallback } of rows) {
      if (!withInternalKyselyTables && /^kysely_migration(_lock)?$/.test(table)) continue;
      const last = tables.at(-1);
      if (last?.name !== table || last.schema !== schema)
        tables.push({ name: table, schema, isView: kind === 'VIEW', columns: [] });
      tables.at(-1)!.columns.push({
        name,
        dataType: type,
        isNullable: nullable === 'YES',
        hasDefaultValue: fallback !== null,
        isAutoIncrementing: !!fallback?.startsWith('nextval('),
      });
    }
    return tables;
  }

  async getMetadata(options?: { withInternalKyselyTables: boolean }): Promise<{ tables: TableMetadata[] }> {
    return { tables: await this.getTables(options) };
  }
}

type Opening = Database | PromiseLike<Database>;

export class HeadraceDialect implements Dialect {
  readonly #db: Opening;

  /** A database or the promise of one, also as `{ db }`. Destroying the Kysely leaves it open. */
  constructor(db: Opening | { db: Opening }) {
    this.#db = 'db' in db ? db.db : db;
  }

  createDriver(): Driver {
    const own = (connection: DatabaseConnection) => connection as HeadraceConnection;
    const nothing = async () => {};
    return {
      init: nothing,
      acquireConnection: async () => new HeadraceConnection(await this.#db),
      // Every level of isolation is met, since transactions take turns.
      beginTransaction: (connection, { accessMode }) =>
        accessMode === 'read only'
          ? Promise.reject(new Error('A read-only transaction is not implemented'))
          : own(connection).begin(),
      commitTransaction: (connection) => own(connection).end(true),
      rollbackTransaction: (connection) => own(connection).end(false),
      releaseConnection: (connection) => own(connection).end(false),
      destroy: nothing,
    };
  }

  createQueryCompiler(): QueryCompiler {
    return new PostgresQueryCompiler();
  }

  createAdapter(): DialectAdapter {
    return new HeadraceAdapter();
  }

  createIntrospector(db: Kysely<unknown>): DatabaseIntrospector {
    return new HeadraceIntrospector(db);
  }
}
