// `load` against a server. The engine reads the files, so they mean what they do locally, and their rows are sent on.

import { fault } from '../clickhouse/exceptions.js';
import { newQueryId } from '../clickhouse/http.js';
import type { Session } from '../clickhouse/session.js';
import type { Loan } from '../client/lending.js';
import type { Loading, LocalContents, Output } from '../protocol.js';
import type { TableName } from './plan.js';
import { catalogOf, isOrdinary, type Scratch, structureOf, UNSORTED } from './scratch.js';
import { qualified } from './steps.js';

type Source = LocalContents | Loan;

/** The rows go into a table beside it, which then takes its place. */
async function replace(session: Session, scratch: Scratch, table: TableName, columns: string[]): Promise<void> {
  const beside: TableName = [table[0], `${table[1]}_${newQueryId()}`];
  await session.execute(`CREATE TABLE ${qualified(beside)} AS ${qualified(table)}`);
  try {
    await scratch.upload(session, table, beside, columns);
    await session.execute(`EXCHANGE TABLES ${qualified(beside)} AND ${qualified(table)}`);
  } finally {
    await session.detached().execute(`DROP TABLE ${qualified(beside)}`);
  }
}

export async function loadThroughEngine(session: Session, loading: Loading, sources: Source[]): Promise<Output> {
  const [scratch, found] = await Promise.all([
    session.server.scratch(),
    catalogOf(session, [loading.table.toLowerCase()]),
  ]);
  const table: TableName = [found.database, loading.table];
  const existing = found.tables.find(({ name }) => qualified(name) === qualified(table));
  const isStandard = session.isStandard(loading.settings);
  return scratch.inTurn(session.signal, async () => {
    // The engine fills in the defaults of the columns that a file lacks.
    const problem = await scratch.copy(
      { ...found, tables: existing ? [existing] : [] },
      { needsDefaults: true, isStandard },
    );
    if (problem) throw problem as Error;
    const { connection } = scratch;
    const contents = sources.map((source) => ('read' in source ? connection.lend(source) : source));
    const zone = isStandard ? 'UTC' : found.zone;
    const inherited = await scratch.knownSettings([
      ['dialect', 'clickhouse'],
      ['session_timezone', zone],
      ...session.settings,
    ]);
    const own: Loading = {
      ...loading,
      replaces: false,
      settings: [...inherited, ...loading.settings, ['database', found.database]],
    };
    const { signal, onProgress } = session;
    const request = { kind: 'load', loading: own, contents, wantsProgress: !!onProgress } as const;
    const output = await connection
      .start<Output>(request, { signal, onProgress })
      .next()
      .finally(() => contents.forEach((source) => 'lent' in source && connection.endLoan(source.lent)));

    const columns = (await scratch.columnsOf(table)).filter(isOrdinary);
    const names = columns.map(({ name }) => name);
    if (existing) {
      const added = names.find((name) => existing.columns.every((column) => column.name !== name));
      if (added) throw fault('NO_SUCH_COLUMN_IN_TABLE', `The table ${loading.table} has no column ${added}`);
      await (loading.replaces ? replace(session, scratch, table, names) : scratch.upload(session, table, table, names));
      return output;
    }
    await session.execute(`CREATE TABLE ${qualified(table)} (${structureOf(columns)}) ${UNSORTED}`);
    await scratch.upload(session, table, table, names).catch(async (thrown) => {
      await session.detached().execute(`DROP TABLE ${qualified(table)}`);
      throw thrown;
    });
    return output;
  });
}
