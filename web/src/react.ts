// The entry `headrace/react`: live queries as a hook.
'use client';

import { createContext, createElement, type ReactNode, useContext, useEffect, useMemo, useState } from 'react';
import type { Database, WatchOptions } from './client/database.js';
import type { Result, Row } from './client/result.js';
import type { Sql } from './client/sql.js';

/** `db` is absent while the database is opening, and on a server that renders. */
interface Provided {
  db?: Database;
  error?: unknown;
}

const DatabaseContext = createContext<Provided | undefined>(undefined);

export interface HeadraceProviderProps {
  /** A database, or the promise that `open()` gave. Its queries wait while there is none. */
  db?: Database | PromiseLike<Database> | null;
  children?: ReactNode;
}

/** It does not close the database, which may outlast it. */
export function HeadraceProvider({ db, children }: HeadraceProviderProps): ReactNode {
  const [settled, setSettled] = useState<Provided & { of: unknown }>();
  useEffect(() => {
    if (!db || !('then' in db)) return;
    let isCurrent = true;
    const settle = (outcome: Provided) => isCurrent && setSettled({ ...outcome, of: db });
    db.then(
      (opened) => settle({ db: opened }),
      (error: unknown) => settle({ error }),
    );
    return () => void (isCurrent = false);
  }, [db]);
  const value = useMemo<Provided>(() => {
    if (!db) return {};
    return 'then' in db ? (settled?.of === db ? settled : {}) : { db };
  }, [db, settled]);
  return createElement(DatabaseContext.Provider, { value }, children);
}

function useProvided(): Provided {
  const provided = useContext(DatabaseContext);
  if (!provided) throw new Error('This hook needs a <HeadraceProvider> above it');
  return provided;
}

/** The provider's database, once it is open. */
export function useDatabase(): Database | undefined {
  return useProvided().db;
}

export type UseQueryOptions = Omit<WatchOptions, 'signal' | 'onError'>;

export interface QueryState<T> {
  /** Those of the last query that answered, which may be an earlier one. */
  rows: T[] | undefined;
  result: Result<T> | undefined;
  /** Of the present query. */
  error: unknown;
  /** Whether the present query has yet to answer or fail. */
  isLoading: boolean;
}

/** Equal for equal values, so that a query may be written anew in each render. */
function keyOf(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value !== 'object' || value === null)
    return `${typeof value} ${Object.is(value, -0) ? '-0' : String(value)}`;
  if (value instanceof Date) return `Date ${value.getTime()}`;
  const parts = Symbol.iterator in value ? [...(value as Iterable<unknown>)] : Object.entries(value);
  return `${value.constructor?.name}(${parts.map(keyOf).join()})`;
}

/** Runs the query, and again whenever what it reads has changed. With `null` it runs nothing. */
export function useQuery<T = Row>(
  query: string | Sql | null | undefined,
  options: UseQueryOptions = {},
): QueryState<T> {
  const { db, error: openingError } = useProvided();
  const key = keyOf([query, options]);
  // The key stands for the query and the options.
  const asked = useMemo(() => ({ db, query, options }), [db, key]);
  const [last, setLast] = useState<{ asked: unknown; result?: Result<T>; error?: unknown }>();

  useEffect(() => {
    if (!asked.db || !asked.query) return;
    const onError = (error: unknown) => setLast((before) => ({ asked, result: before?.result, error }));
    try {
      return asked.db.watch<T>(asked.query, (result) => setLast({ asked, result }), { ...asked.options, onError });
    } catch (thrown) {
      onError(thrown);
    }
  }, [asked]);

  const result = query ? last?.result : undefined;
  const rows = useMemo(() => result?.rows(), [result]);
  const isAnswered = last?.asked === asked;
  const error = openingError ?? (isAnswered ? last.error : undefined);
  return { rows, result, error, isLoading: !!query && !isAnswered && error === undefined };
}
