// What both entries export, besides `open`.

export type { CallOptions, Database, FormatOptions, Info, ProcessorProfile, QueryOptions } from './client/database.js';
export { HeadraceError, type Position } from './client/error.js';
export type { OpenOptions } from './client/open.js';
export type { Field, Result, Row, Stats } from './client/result.js';
export type { Progress } from './protocol.js';
export type { InsertData } from './values/rows.js';
export type { ColumnValues, ExactForms } from './values/decode.js';
