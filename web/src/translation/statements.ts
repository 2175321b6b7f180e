// A statement of the standard dialect, for a server. The engine here plans it on empty copies of the server's tables, and
// the plan is written as ClickHouse's SQL. What would not keep its meaning is refused.

import { failureOf, Fault } from '../clickhouse/exceptions.js';
import type { Prepared } from '../clickhouse/querying.js';
import { quotedName, quotedString } from '../clickhouse/quoting.js';
import type { Search, Session } from '../clickhouse/session.js';
import { endsInFormat, namesOf, type Statement } from '../clickhouse/statements.js';
import { isWord } from '../clickhouse/tokens.js';
import type { HeadraceError } from '../client/error.js';
import type { Bytes, Query } from '../protocol.js';
import type { Exported, Plan } from './plan.js';
import { catalogOf, type Scratch } from './scratch.js';
import { orderBy, qualified, Steps } from './steps.js';
import { refusal } from './values.js';
import { write, type Writing } from './writes.js';

export interface Translated extends Prepared {
  /** Writes the server's answer, which is in Native, as the engine writes this format. */
  inFormat?(native: Bytes[], format: string): Promise<Bytes[]>;
}

const EXPLAIN = 'EXPLAIN json = 1 ';

/** The translation counts on a server's defaults for these, whatever the user's profile says. */
const ASSUMED: Search = [
  ['join_use_nulls', '0'],
  ['aggregate_functions_null_for_empty', '0'],
  ['empty_result_for_aggregation_by_empty_set', '0'],
  ['transform_null_in', '0'],
  ['cast_keep_nullable', '0'],
  ['insert_null_as_default', '0'],
  ['limit', '0'],
  ['offset', '0'],
];

/** The plan has their effect already, or has none of it. */
function checkSettings(settings: Search): void {
  const changed =
    /^(nan_is_greatest|three_valued_membership|round_halves_away_from_zero|transform_null_in|decimal_check_overflow)$/;
  const [name] = settings.find(([own]) => changed.test(own)) ?? [];
  if (name) throw refusal(`The setting ${name}`);
}

function checkWords({ tokens }: Statement): void {
  const ownSettings = tokens.some((token, at) => isWord(token, 'SETTINGS') && tokens[at + 2]?.text === '=');
  if (ownSettings && !isWord(tokens[0], 'CREATE')) throw refusal('A SETTINGS clause');
}

/** `skipped` characters stand before the statement in what the engine was given. */
function located(thrown: unknown, { start }: Statement, skipped: number): Fault {
  const { position } = thrown as Partial<HeadraceError>;
  const from = position && start + position.offset - skipped;
  return new Fault({ ...failureOf(thrown), span: position && [from!, from! + position.length] });
}

async function exported(scratch: Scratch, statement: Statement, options: Partial<Query>): Promise<Exported> {
  const { outer, text, start } = statement;
  // Inline data is no part of what is explained.
  const head = endsInFormat(outer) ? `${text.slice(0, outer.at(-2)!.start - start)} VALUES (NULL)` : text;
  const [[json]] = await scratch
    .rows(EXPLAIN + head, options)
    .catch((thrown) => Promise.reject(located(thrown, statement, EXPLAIN.length)));
  return JSON.parse(json as string) as Exported;
}

function formatter(
  session: Session,
  scratch: Scratch,
  schema: Plan['columns'],
  settings: Search,
): Translated['inFormat'] {
  const text = (own: string) => `E${quotedString(own)}`;
  const columns = schema.map(({ name, type }, at) => `CAST(_r${at}, ${text(type)}) AS ${quotedName(name)}`);
  const structure = text(schema.map(({ type }, at) => `_r${at} ${type}`).join(', '));
  return (native, format) =>
    scratch.inTurn(session.signal, () =>
      scratch.withFile('answer', native, async () => {
        const hasRows = native.some((piece) => piece.length > 0);
        const source = hasRows ? "file('answer', 'Native')" : `format(TSV, ${structure}, '')`;
        const sql = `SELECT ${columns.join(', ')} FROM ${source}`;
        const uncut = settings.filter(([name]) => name !== 'limit' && name !== 'offset');
        return (await scratch.run(sql, { mode: 'formatted', format, settings: uncut })).buffers;
      }),
    );
}

/** A read is left to be sent. A write has been made. */
export async function translate(
  session: Session,
  query: Query,
  statement: Statement,
  given: Search,
): Promise<Translated | { affectedRows?: number }> {
  checkWords(statement);
  checkSettings([...session.settings, ...given]);
  const [scratch, catalog] = await Promise.all([
    session.server.scratch(),
    catalogOf(session, namesOf(statement), given),
  ]);
  const hasWord = (word: string) => statement.tokens.some((token) => isWord(token, word));
  const depth: Search = hasWord('RECURSIVE') ? [['max_recursive_cte_evaluation_depth', '1000000']] : [];
  const isInsert = hasWord('INSERT');
  const search = [...depth, ...session.settings, ...given, ...ASSUMED];
  return scratch.inTurn(session.signal, async () => {
    const settings = await scratch.knownSettings([...session.settings, ...query.settings]);
    const options = { settings, parameters: query.parameters };
    const problem = await scratch.copy(catalog, {
      needsDefaults: isInsert && (hasWord('DEFAULT') || endsInFormat(statement.outer)),
      isStandard: isInsert,
    });
    const planned = await exported(scratch, statement, options).catch((thrown: Fault) => {
      throw problem && thrown.failure.type === 'UNKNOWN_TABLE' ? (problem as Error) : thrown;
    });

    const tables = new Map(catalog.tables.map(({ name }) => [name.join('.'), name]));
    const zone = new Map(settings).get('session_timezone') || 'UTC';
    const withSteps: Writing['withSteps'] = (plan, use) =>
      session.withDates((hasWideDates) => use(new Steps(plan, tables, { zone, hasWideDates })));
    if (planned.kind === 'same') return { sql: planned.sql, search: given };
    if (planned.kind === 'other') throw refusal(describe(statement));
    if (planned.kind === 'select') {
      const { root, columns } = planned.plan;
      const schema = root.outputs.map((id) => columns[id]);
      const sql = await withSteps(planned.plan, (steps) => {
        const { sql, order } = steps.relation(root);
        const values = root.outputs.map((id, at) => `${steps.expressions.column(id).sql} AS _r${at}`);
        return `SELECT ${values.join(', ')} FROM ${sql}${orderBy(order)}`;
      });
      return { sql, search, schema, inFormat: formatter(session, scratch, schema, settings) };
    }
    // Its values would be read from the empty copies.
    if (planned.kind === 'insert' && !planned.plan && hasWord('SELECT')) throw refusal('A subquery in VALUES');
    const runLocally = () =>
      scratch.run(statement.text, options).then(
        (output) => output.affectedRows,
        (thrown) => Promise.reject(located(thrown, statement, 0)),
      );
    const tableOf: Writing['tableOf'] = (table) =>
      catalog.tables.find(({ name }) => qualified(name) === qualified(table));
    return { affectedRows: await write(planned, { session, search, scratch, runLocally, tableOf, withSteps }) };
  });
}

/** The words that set it apart from the statements that can be translated. */
function describe({ tokens }: Statement): string {
  const telling =
    /^(RETURNING|CONFLICT|PRIMARY|UNIQUE|REFERENCES|CHECK|GENERATED|SERIAL|DEFAULT|TEMP|TEMPORARY|CASCADE|USING|FROM|SELECT)$/i;
  const word = tokens.slice(2).find(({ text }) => telling.test(text));
  const kind = tokens
    .slice(0, /^(CREATE|DROP|ALTER)$/i.test(tokens[0].text) ? 2 : 1)
    .map(({ text }) => text)
    .join(' ');
  return kind.toUpperCase() + (word ? ` with ${word.text.toUpperCase().replace('SELECT', 'a subquery')}` : '');
}
