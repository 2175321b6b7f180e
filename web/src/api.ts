// What both entries export, besides `open`.

export type {
  BytesOptions,
  CallOptions,
  Database,
  FormatOptions,
  Info,
  ProcessorProfile,
  QueryOptions,
  WatchOptions,
} from './client/database.js';
export type { AllowedOrigin, ServerOptions } from './client/endpoints.js';
export { HeadraceError, type Position } from './client/error.js';
export type { FileSources } from './client/files.js';
export type { InsertResult, LoadNote, LoadOptions, LoadResult } from './client/loading.js';
export type { MemoryUse, TableMemory } from './client/memory.js';
export type { FileSource } from './client/sources.js';
export { sql, type Sql } from './client/sql.js';
export type { Transaction } from './client/transaction.js';
export type { OpenOptions } from './client/open.js';
export type { Field, Result, Row, Stats } from './client/result.js';
export type { ProcessorStatus, Trace, TraceEdge, TraceEvent, TraceProcessor, TraceStep } from './client/trace.js';
export type { DownloadProgress, Progress } from './protocol.js';
export type { InsertData } from './values/rows.js';
export type { ColumnValues, DateForm, ExactForms } from './values/decode.js';
