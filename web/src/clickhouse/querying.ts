// A script against a server, as the outputs that the engine would give.

import { emptyOutput, type Output, type Query, type PackedField } from '../protocol.js';
import { Fault, fault } from './exceptions.js';
import type { Answer } from './http.js';
import { blocksOf, NeedsJsonText, needsJsonText, packedField } from './native.js';
import { quotedName } from './quoting.js';
import { parametersOf } from './parameters.js';
import type { Search, Session } from './session.js';
import { hasPhrase, isRead, type Statement } from './statements.js';
import { isWord } from './tokens.js';

/** Settings that only Headrace has, and what sets them. */
const LOCAL_ONLY = new Map([
  ['output_format_escape_formulas', 'The option escapeFormulas'],
  ['output_format_compression', 'The option compression'],
  ['output_trace_events', 'The option trace'],
  ['output_processors_profile', 'profile()'],
]);

function settingsOf({ settings }: Query): Search {
  const numeric = settings.map(([name, value]): [string, string] => [
    name,
    value === 'true' ? '1' : value === 'false' ? '0' : value,
  ]);
  const local = numeric.find(([name, value]) => LOCAL_ONLY.has(name) && value !== '0');
  if (local) throw fault('NOT_IMPLEMENTED', `${LOCAL_ONLY.get(local[0])} is not implemented against a server`);
  return numeric.filter(([name]) => !LOCAL_ONLY.has(name));
}

function addSummary(output: Output, headers: Headers): void {
  const summary = headers.get('X-ClickHouse-Summary') ?? '';
  const count = (name: string) => Number(new RegExp(`"${name}":"(\\d+)"`).exec(summary)?.[1] ?? 0);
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

/** Whether it ends in `FORMAT Name`, which would take the place of Native. */
function namesFormat({ outer }: Statement): boolean {
  const formats = /^(JSON|CSV|TSV|TSKV|TabSep|Pretty|Vertical|Values|Markdown|Parquet|Arrow|RowBinary|Null$)/i;
  const isLast = (at: number) => at + 1 === outer.length || isWord(outer[at + 1], 'SETTINGS');
  return outer.some((token, at) => isWord(outer[at - 1], 'FORMAT') && formats.test(token.text) && isLast(at));
}

function withJsonText({ text }: Statement, fields: PackedField[]): string {
  const names = fields.filter(needsJsonText).map((field) => quotedName(field.name));
  return `SELECT * REPLACE (${names.map((name) => `ifNull(toJSONString(${name}), 'null') AS ${name}`).join()}) FROM (${text}\n)`;
}

export async function* outputsOf(
  session: Session,
  query: Query,
  statements: Statement[],
): AsyncGenerator<Output, void> {
  const { mode } = query;
  const [settings, output] = [settingsOf(query), emptyOutput()];
  const [isStream, isFormatted] = [/stream/i.test(mode), mode.startsWith('formatted')];
  const add = function* (bytes: Output['buffers'][0]) {
    if (isStream) yield { ...output, isDone: false, buffers: [bytes] };
    else output.buffers.push(bytes);
  };
  for (const statement of statements) {
    const isDecoded = !isFormatted && mode !== 'discard' && statement === statements.at(-1);
    if (isDecoded && isRead(statement) && (hasPhrase(statement, 'WITH', 'TOTALS') || namesFormat(statement))) {
      throw fault('NOT_IMPLEMENTED', 'Against a server, WITH TOTALS and FORMAT need queryText() or queryBytes()');
    }
    const given = [...settings, ...parametersOf(statement, query.parameters)];
    const format = isFormatted ? (query.format ?? 'TabSeparated') : isDecoded ? 'Native' : 'Null';
    // A server that waits for the end can still report an error with a status, and knows all that it read.
    const waiting: Search = isStream && isRead(statement) && format !== 'Null' ? [] : [['wait_end_of_query', '1']];
    const search: Search = [...given, ...waiting, ['default_format', format]];
    const describe = async () =>
      (await session.describe(`(${statement.text})`, given)).map(({ name, type }) => packedField(name, type));
    async function* decode(pieces: Answer['pieces'], fields?: PackedField[]): AsyncGenerator<Output, void> {
      for await (const { schema, packed } of blocksOf(pieces, fields)) {
        output.schema = schema;
        yield* add(packed);
      }
    }
    try {
      const { headers, pieces } = await session.run(statement, search);
      addSummary(output, headers);
      if (!isDecoded) {
        for await (const piece of pieces) if (isFormatted) yield* add(piece.slice());
        continue;
      }
      try {
        yield* decode(pieces);
      } catch (thrown) {
        if (!(thrown instanceof NeedsJsonText)) throw thrown;
        await pieces.return();
        const fields = await describe();
        const again = await session.send(withJsonText(statement, fields), [
          ...search,
          ['output_format_json_quote_64bit_integers', '0'],
        ]);
        yield* decode(again.pieces, fields);
      }
    } catch (thrown) {
      locate(thrown, statement);
      throw thrown;
    }
    // Native has no block for no rows, and so no columns.
    if (output.schema.length === 0 && !isStream && isSelect(statement)) {
      output.schema = await describe();
    }
  }
  yield output;
}
