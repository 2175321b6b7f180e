// Hands the drawn columns of a result to an engine, which aggregates them.
//
// Running the statement again could write, or give other rows. And the engine is a second one, so that a chart neither
// shows among the visitor's tables nor depends on their settings and transactions.

import { type Database, open } from 'headrace';

import { database } from '../../state/database.js';
import type { Column, Rows } from '../rows.js';
import { quantityReader } from './quantities.js';

/** The page can answer between batches. */
const BATCH_ROWS = 65_536;
/** Unlike the text `NULL`, no value is written so. */
const NULL_LABEL = '\0NULL';

/** Queries the table `points`, which has `row`, the place in the result, and the columns that were staged. */
export type Ask = <T>(sql: string, params?: Record<string, unknown>) => Promise<T[]>;

export interface Staged {
  /** They become `String`. */
  labels?: Record<string, Column | undefined>;
  /** They become `Float64`. */
  quantities?: Record<string, Column | undefined>;
}

let scratch: Promise<Database> | undefined;
let lastId = 0;

async function openScratch(): Promise<Database> {
  try {
    // The same build as the page's engine, which the browser has already downloaded.
    const threads = (await database()).info.build === 'mt' ? 2 : 1;
    return await open({ threads, settings: { dialect: 'clickhouse' } });
  } catch (thrown) {
    scratch = undefined;
    throw thrown;
  }
}

function batchOf(rows: Rows, { labels = {}, quantities = {} }: Staged, start: number) {
  const row = new Uint32Array(Math.min(BATCH_ROWS, rows.count - start)).map((_, index) => start + index);
  const batch: Record<string, Uint32Array | Float64Array | string[]> = { row };
  for (const [name, column] of Object.entries(labels)) {
    const labelAt = (at: number) => {
      const value = column && rows.value(at, column.index);
      return value === null ? NULL_LABEL : (column?.write(value) ?? '');
    };
    batch[name] = Array.from(row, labelAt);
  }
  for (const [name, column] of Object.entries(quantities)) {
    batch[name] = new Float64Array(row).map(column ? quantityReader(rows, column) : () => 1);
  }
  return batch;
}

/** A label without a column is empty in every row, and a quantity without one is 1. */
export async function withStaged<T>(
  rows: Rows,
  staged: Staged,
  signal: AbortSignal,
  task: (ask: Ask) => Promise<T>,
): Promise<T> {
  const db = await (scratch ??= openScratch());
  const table = `points_${++lastId}`;
  const ask: Ask = async <Row>(sql: string, params = {}) =>
    (await db.query<Row>(`WITH points AS (SELECT * FROM ${table}) ${sql}`, { params, signal })).rows();
  try {
    for (let start = 0; start < rows.count; start += BATCH_ROWS) {
      await db.insert(table, batchOf(rows, staged, start), { signal });
    }
    return await task(ask);
  } finally {
    await db.exec(`DROP TABLE IF EXISTS ${table}`);
  }
}
