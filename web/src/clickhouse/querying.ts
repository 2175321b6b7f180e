// A script against a server, as the outputs that the engine would give.

import { emptyOutput, type Output, type PackedField, type Query } from '../protocol.js';
import { Fault, fault } from './exceptions.js';
import type { Answer } from './http.js';
import { blocksOf, NeedsJsonText, needsJsonText, packedField } from './native.js';
import { withParameters } from './parameters.js';
import { quotedName } from './quoting.js';
import { changesSession, type Search, type Session } from './session.js';
import { formatOf, hasPhrase, isRead, type Statement, statementsOf } from './statements.js';
import { isWord } from './tokens.js';

/** Settings that only Headrace has, and what sets them. */
const LOCAL_ONLY = new Map([
  ['output_format_escape_formulas', 'The option escapeFormulas'],
  ['output_format_compression', 'The option compression'],
  ['output_trace_events', 'The option trace'],
  ['output_processors_profile', 'profile()'],
]);

/** What is to be sent for a statement. */
export interface Prepared {
  sql: string;
  search: Search;
  /** The columns of its result, where they are not to have the server's names. */
  schema?: Pick<PackedField, 'name' | 'type'>[];
}

/** In the standard dialect the engine here writes the formats. */
function settingsOf({ settings }: Query, isStandard: boolean): Search {
  const numeric = settings.map(([name, value]): [string, string] => [
    name,
    value === 'true' ? '1' : value === 'false' ? '0' : value,
  ]);
  const isMet = (name: string) => isStandard && name.startsWith('output_format');
  const local = numeric.find(([name, value]) => LOCAL_ONLY.has(name) && value !== '0' && !isMet(name));
  if (local) throw fault('NOT_IMPLEMENTED', `${LOCAL_ONLY.get(local[0])} is not implemented against a server`);
  return numeric.filter(([name]) => !LOCAL_ONLY.has(name));
}

export function summaryCount(headers: Headers, name: string): number | undefined {
  const count = new RegExp(`"${name}":"(\\d+)"`).exec(headers.get('X-ClickHouse-Summary') ?? '')?.[1];
  return count === undefined ? undefined : Number(count);
}

function addSummary(output: Output, headers: Headers): void {
  const count = (name: string) => summaryCount(headers, name) ?? 0;
  const { rowsRead, bytesRead, totalRows } = output.progress;
  output.progress = {
    rowsRead: rowsRead + count('read_rows'),
    bytesRead: bytesRead + count('read_bytes'),
    totalRows: totalRows + count('total_rows_to_read'),
  };
  output.peakMemory = Math.max(output.peakMemory, count('memory_usage'));
}

/** A server counts the bytes of the one statement, from 1. */
function locate(thrown: unknown, { text, start }: Statement): void {
  const position = thrown instanceof Fault && /^Syntax error.*? failed at position (\d+)/.exec(thrown.message);
  if (!position) return;
  const before = new TextDecoder().decode(new TextEncoder().encode(text).subarray(0, Number(position[1]) - 1));
  thrown.failure.span = [start + before.length, start + before.length + 1];
}

const isSelect = (statement: Statement) =>
  isRead(statement) && /^(\(|SELECT|WITH|FROM)$/i.test(statement.tokens[0].text);

/** In whichever dialect it turns out to be read. */
export const onlyReads = ({ sql }: Query) =>
  [false, true].every((isStandard) => statementsOf(sql, isStandard).every(isRead));

function withJsonText(sql: string, fields: PackedField[]): string {
  const names = fields.filter(needsJsonText).map((field) => quotedName(field.name));
  return `SELECT * REPLACE (${names.map((name) => `ifNull(toJSONString(${name}), 'null') AS ${name}`).join()}) FROM (${sql}\n)`;
}

/** Adds to the output, and gives the blocks of a stream. Without a format the rows are decoded. */
async function* answerOf(
  session: Session,
  statement: Statement,
  { sql, search: given, schema }: Prepared,
  { format, isStream, output }: { format?: string; isStream: boolean; output: Output },
): AsyncGenerator<Output, void> {
  const add = function* (bytes: Output['buffers'][0]) {
    if (isStream) yield { ...output, isDone: false, buffers: [bytes] };
    else output.buffers.push(bytes);
  };
  const named = (fields: PackedField[]) => fields.map((field, at) => ({ ...field, ...schema?.[at] }));
  // A server that waits for the end can still report an error with a status, and knows all that it read.
  const waiting: Search = isStream && isRead(statement) && format !== 'Null' ? [] : [['wait_end_of_query', '1']];
  const search: Search = [...given, ...waiting, ['default_format', format ?? 'Native']];
  const describe = async () =>
    (await session.describe(`(${sql})`, given)).map(({ name, type }) => packedField(name, type));
  async function* decode(pieces: Answer['pieces'], fields?: PackedField[]): AsyncGenerator<Output, void> {
    for await (const block of blocksOf(pieces, fields)) {
      output.schema = named(block.schema);
      yield* add(block.packed);
    }
  }

  const { headers, pieces } = await session.run(statement, sql, search);
  addSummary(output, headers);
  const isInsert = isWord(statement.tokens[0], 'INSERT');
  output.affectedRows = isRead(statement) ? 0 : isInsert ? summaryCount(headers, 'written_rows') : undefined;
  if (format) {
    for await (const piece of pieces) if (format !== 'Null') yield* add(piece.slice());
    return;
  }
  try {
    yield* decode(pieces);
  } catch (thrown) {
    if (!(thrown instanceof NeedsJsonText)) throw thrown;
    await pieces.return();
    const fields = await describe();
    const again = await session.send(withJsonText(sql, fields), [
      ...search,
      ['output_format_json_quote_64bit_integers', '0'],
    ]);
    yield* decode(again.pieces, fields);
  }
  // Native has no block for no rows, and so no columns.
  if (output.schema.length === 0 && !isStream && isSelect(statement)) output.schema = named(await describe());
}

async function* inClickHouseDialect(
  session: Session,
  query: Query,
  statement: Statement,
  format: string | undefined,
  output: Output,
) {
  if (!format && isRead(statement) && (hasPhrase(statement, 'WITH', 'TOTALS') || formatOf(statement))) {
    throw fault('NOT_IMPLEMENTED', 'Against a server, WITH TOTALS and FORMAT need queryText() or queryBytes()');
  }
  const { sql, search } = await session.withDates((isWide) => withParameters(statement, query.parameters, isWide));
  const prepared = { sql, search: [...settingsOf(query, session.isStandard(query.settings)), ...search] };
  try {
    yield* answerOf(session, statement, prepared, { format, isStream: /stream/i.test(query.mode), output });
  } catch (thrown) {
    if (sql === statement.text) locate(thrown, statement);
    throw thrown;
  }
}

async function* inStandardDialect(
  session: Session,
  query: Query,
  statement: Statement,
  format: string | undefined,
  output: Output,
) {
  const { translate } = await import('../server-engine.js');
  const translated = await translate(session, query, statement, settingsOf(query, true));
  const isStream = /stream/i.test(query.mode);
  if (!('sql' in translated)) {
    output.affectedRows = translated.affectedRows;
  } else if (!query.mode.startsWith('formatted') || !translated.inFormat) {
    yield* answerOf(session, statement, translated, { format, isStream, output });
  } else {
    const native = emptyOutput();
    yield* answerOf(session, statement, translated, { format: 'Native', isStream: false, output: native });
    [output.progress, output.affectedRows] = [native.progress, 0];
    output.buffers.push(...(await translated.inFormat(native.buffers, formatOf(statement) ?? format!)));
  }
}

export async function* outputsOf(session: Session, query: Query): AsyncGenerator<Output, void> {
  const output = emptyOutput();
  let isStandard = session.isStandard(query.settings);
  let statements = statementsOf(query.sql, isStandard);
  for (let at = 0; at < statements.length; at++) {
    const statement = statements[at];
    const isDecoded = query.mode !== 'discard' && at + 1 === statements.length;
    const format = query.mode.startsWith('formatted')
      ? (query.format ?? 'TabSeparated')
      : isDecoded
        ? undefined
        : 'Null';
    const run = isStandard && !changesSession(statement) ? inStandardDialect : inClickHouseDialect;
    yield* run(session, query, statement, format, output);
    if (isStandard === session.isStandard(query.settings)) continue;
    // The dialect decides where strings end, and so where the later statements do.
    isStandard = !isStandard;
    [statements, at] = [statementsOf(query.sql, isStandard, statement.start + statement.text.length), -1];
  }
  yield output;
}
