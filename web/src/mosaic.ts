// The entry `headrace/mosaic`: a connector for Mosaic, which writes DuckDB's SQL and reads Arrow.

import { parseType, type Type } from './clickhouse/types.js';
import type { Database } from './client/database.js';

export interface MosaicRequest {
  /** `arrow` is the default. */
  type?: string;
  sql: string;
}

export interface HeadraceConnector {
  query(request: MosaicRequest & { type: 'exec' }, options?: { signal?: AbortSignal }): Promise<void>;
  query(request: MosaicRequest, options?: { signal?: AbortSignal }): Promise<Uint8Array>;
}

const INTEGERS: Record<number, string | undefined> = { 1: 'TINYINT', 2: 'SMALLINT', 4: 'INTEGER', 8: 'BIGINT' };

/** Mosaic picks a scale by the name that DuckDB has for the type. */
function duckdbName(type: Type): string {
  switch (type.kind) {
    case 'nullable':
    case 'dictionary':
      return duckdbName(type.inner);
    case 'array':
      return `${duckdbName(type.inner)}[]`;
    case 'integer':
      return INTEGERS[type.width] ? `${type.signed ? '' : 'U'}${INTEGERS[type.width]}` : 'HUGEINT';
    case 'float':
    case 'bfloat':
      return type.text === 'Float64' ? 'DOUBLE' : 'FLOAT';
    case 'decimal':
      return `DECIMAL(${type.precision},${type.scale})`;
    default: {
      const names = {
        bool: 'BOOLEAN',
        date: 'DATE',
        time: 'TIMESTAMP',
        clock: 'TIME',
        map: 'MAP',
        tuple: 'STRUCT',
        uuid: 'UUID',
        json: 'JSON',
      };
      return (names as Record<string, string | undefined>)[type.kind] ?? 'VARCHAR';
    }
  }
}

const DESCRIPTION = `
  SELECT unnest({names:Array(String)}) AS column_name, unnest({types:Array(String)}) AS column_type,
    unnest({nulls:Array(String)}) AS "null"`;

/** Takes a database, or the promise that `open()` gave. */
export function headraceConnector(opening: Database | PromiseLike<Database>): HeadraceConnector {
  async function query({ type = 'arrow', sql }: MosaicRequest, { signal }: { signal?: AbortSignal } = {}) {
    const [db, options] = [await opening, { signal, settings: { dialect: 'standard' } }];
    if (type === 'exec') return db.exec(sql, options);
    if (type !== 'arrow') throw new Error(`A query of the type ${type} is not implemented`);
    if (!/^\s*DESC(RIBE)?\b/i.test(sql)) return db.queryBytes(sql, { ...options, format: 'ArrowStream' });
    const fields = (await db.query<{ name: string; type: string }>(sql, options)).rows();
    const params = {
      names: fields.map(({ name }) => name),
      types: fields.map((field) => duckdbName(parseType(field.type))),
      nulls: fields.map((field) => (/^(LowCardinality\()?Nullable/.test(field.type) ? 'YES' : 'NO')),
    };
    return db.queryBytes(DESCRIPTION, { ...options, params, format: 'ArrowStream' });
  }
  return { query } as HeadraceConnector;
}
