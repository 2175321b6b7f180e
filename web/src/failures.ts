// The errors that JavaScript raises by itself, under ClickHouse's codes.

import type { Failure } from './protocol.js';

const CODES = {
  NO_SUCH_COLUMN_IN_TABLE: 16,
  CANNOT_READ_ALL_DATA: 33,
  BAD_ARGUMENTS: 36,
  NOT_IMPLEMENTED: 48,
  LOGICAL_ERROR: 49,
  TYPE_MISMATCH: 53,
  SYNTAX_ERROR: 62,
  SIZES_OF_COLUMNS_DOESNT_MATCH: 9,
  CANNOT_OPEN_FILE: 76,
  RECEIVED_ERROR_FROM_REMOTE_IO_SERVER: 86,
  FILE_DOESNT_EXIST: 107,
  READONLY: 164,
  NETWORK_ERROR: 210,
  ABORTED: 236,
  MEMORY_LIMIT_EXCEEDED: 241,
  UNKNOWN_STATUS_OF_INSERT: 319,
  VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE: 321,
  UNFINISHED: 341,
  CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN: 349,
  NO_COMMON_TYPE: 386,
  SYSTEM_ERROR: 425,
  BAD_QUERY_PARAMETER: 457,
  ACCESS_DENIED: 497,
  NOT_A_LEADER: 529,
  CANNOT_EXTRACT_TABLE_STRUCTURE: 636,
  INVALID_TRANSACTION: 649,
};

export type FailureType = keyof typeof CODES;

export function failure(type: FailureType, message: string): Failure {
  return { code: CODES[type], type, message };
}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}
