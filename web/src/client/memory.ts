// What `db.memory()` asks the engine, and its answer.

export interface TableMemory {
  /** Empty for a temporary table. */
  database: string;
  name: string;
  rows: number;
  bytes: number;
}

export interface MemoryUse {
  /** The bytes that tables and running queries take now. */
  used: number;
  /** The most that they may take. */
  limit: number;
  /** The largest first. */
  tables: TableMemory[];
}

const metric = (name: string) => `(SELECT toFloat64(value) FROM system.metrics WHERE metric = '${name}')`;

export const MEMORY_QUERY = `
  SELECT ${metric('MemoryTracking')} AS used, ${metric('MemoryLimit')} AS \`limit\`, arraySort(own -> -own.4, groupArray(
    (database, name, total_rows, total_bytes)::Tuple(database String, name String, rows Float64, bytes Float64)
  )) AS tables
  FROM (SELECT * FROM system.tables WHERE total_bytes IS NOT NULL)`;
