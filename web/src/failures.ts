// The errors that JavaScript raises by itself, under ClickHouse's codes.

import type { Failure } from './protocol.js';

const CODES = {
  BAD_ARGUMENTS: 36,
  NOT_IMPLEMENTED: 48,
  LOGICAL_ERROR: 49,
  TYPE_MISMATCH: 53,
  SIZES_OF_COLUMNS_DOESNT_MATCH: 9,
  RECEIVED_ERROR_FROM_REMOTE_IO_SERVER: 86,
  FILE_DOESNT_EXIST: 107,
  ABORTED: 236,
  MEMORY_LIMIT_EXCEEDED: 241,
  NO_COMMON_TYPE: 386,
  SYSTEM_ERROR: 425,
};

export type FailureType = keyof typeof CODES;

export function failure(type: FailureType, message: string): Failure {
  return { code: CODES[type], type, message };
}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}
