// What an HTTP request asks of the database.

import { fault } from '../clickhouse/exceptions.js';
import { unescapedBytes } from '../clickhouse/quoting.js';
import { endsInFormat, isRead, placeholdersOf, type Statement, statementsOf } from '../clickhouse/statements.js';
import { parseType, type Type } from '../clickhouse/types.js';
import type { Bytes } from '../protocol.js';

export interface Asked {
  sql: string;
  /** Data that is not text. The SQL reads it as the file of this name. */
  file?: { name: string; bytes: Bytes };
  format: string;
  params: Record<string, unknown>;
  settings: Record<string, string>;
  /** Whether the answer may begin before the work has ended. */
  mayStream: boolean;
}

/** These concern the connection or the user. All other names in the URL are settings. */
const NOT_SETTINGS =
  /^(param_.*|query|query_id|default_format|user|password|role|quota_key|session_(id|timeout|check)|close_session|buffer_size|wait_end_of_query|http_.*|add_http_cors_header|cancel_http_.*)$/;

/** Settings that the engine lacks, each with the value that says what it does anyway. Other values are refused. */
const AS_IT_IS = new Map([
  ['output_format_json_quote_denormals', '0'],
  ['output_format_json_escape_forward_slashes', '1'],
  ['output_format_decimal_trailing_zeros', '0'],
  ['output_format_json_validate_utf8', '0'],
  ['input_format_with_names_use_header', '1'],
  ['input_format_defaults_for_omitted_fields', '1'],
  ['insert_deduplicate', '0'],
  ['extremes', '0'],
  ['max_result_rows', '0'],
  ['max_result_bytes', '0'],
]);

const changesNothing = ([name, value]: [string, string]) =>
  NOT_SETTINGS.test(name) || AS_IT_IS.get(name) === value.replace(/^true$/i, '1').replace(/^false$/i, '0');

const BINARY_FORMATS = /^(Parquet|Arrow|ArrowStream|Native|XLSX)$/i;

const strictUtf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

function textOrBytes(bytes: Uint8Array): string | Uint8Array {
  try {
    return strictUtf8.decode(bytes);
  } catch {
    return bytes;
  }
}

/** A parameter comes as a field of TSV. The engine reads the text of any type, but takes a string as it is. */
function parameterValue(text: string, type: Type): unknown {
  if (type.kind === 'dictionary') return parameterValue(text, type.inner);
  if (type.kind === 'nullable') return text === '\\N' ? null : parameterValue(text, type.inner);
  if (type.kind === 'array' || 'fields' in type || type.text === 'Identifier') return text;
  // Clients send any Date as seconds, with its milliseconds after a point.
  const [, seconds, fraction = ''] = /^(\d{9,10})(\.\d{1,3})?$/.exec(text) ?? [];
  if (seconds && (type.kind === 'time' || type.kind === 'date'))
    return new Date(Math.round(1000 * Number(seconds + fraction)));
  return textOrBytes(unescapedBytes(text));
}

function parametersOf(statements: Statement[], fields: URLSearchParams): Asked['params'] {
  const given = statements.flatMap(placeholdersOf).flatMap(({ name, type }) => {
    const text = fields.get(`param_${name}`);
    return text === null ? [] : [[name, parameterValue(text, parseType(type))] as const];
  });
  return Object.fromEntries(given);
}

/** The query may be in the URL, in the body, or begin in one and go on in the other. */
function scriptOf(head: string, body: Bytes): Pick<Asked, 'sql' | 'file'> {
  const text = textOrBytes(body);
  const outer = statementsOf(head).at(-1)?.outer ?? [];
  const [keyword, format] = outer.slice(-2);
  if (endsInFormat(outer) && (typeof text !== 'string' || BINARY_FORMATS.test(format.text))) {
    const name = `request-${crypto.getRandomValues(new BigUint64Array(1))[0]}`;
    return {
      sql: `${head.slice(0, keyword.start)} SELECT * FROM file('${name}', ${format.text})`,
      file: { name, bytes: body },
    };
  }
  if (typeof text !== 'string') throw fault('BAD_ARGUMENTS', 'For data that is not UTF-8, put the INSERT in the URL');
  return { sql: head && text ? `${head}\n${text}` : head || text };
}

export async function readRequest(request: Request): Promise<Asked> {
  const { headers, method } = request;
  const fields = new URL(request.url).searchParams;
  if (headers.has('Content-Encoding') || fields.get('compress') === '1' || fields.get('decompress') === '1') {
    throw fault('NOT_IMPLEMENTED', 'Compression is not implemented: nothing here crosses a network');
  }
  let body = new Uint8Array();
  if (headers.get('Content-Type')?.startsWith('multipart/form-data')) {
    (await request.formData()).forEach((value, name) => {
      if (typeof value !== 'string') throw fault('NOT_IMPLEMENTED', 'External tables are not implemented');
      fields.set(name, value);
    });
  } else body = new Uint8Array(await request.arrayBuffer());
  const { sql, file } = scriptOf(fields.get('query') ?? '', body);
  const statements = statementsOf(sql);
  if (statements.length === 0) throw fault('SYNTAX_ERROR', 'Empty query');
  const onlyReads = statements.every(isRead);
  if (!onlyReads && method !== 'POST') throw fault('READONLY', 'Only a POST request may change the database');
  const asked = Object.fromEntries([...fields].filter((field) => !changesNothing(field)));
  const settings: Asked['settings'] = { dialect: 'clickhouse', ...asked };
  const database = settings.database ?? headers.get('X-ClickHouse-Database');
  return {
    sql,
    file,
    format: fields.get('default_format') ?? headers.get('X-ClickHouse-Format') ?? 'TabSeparated',
    params: parametersOf(statements, fields),
    settings: database ? { ...settings, database } : settings,
    mayStream: onlyReads && fields.get('wait_end_of_query') !== '1',
  };
}
