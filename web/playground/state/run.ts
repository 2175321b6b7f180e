// Running the editor's SQL, one script at a time, and keeping its result up to date if that is wanted.

import { batch, signal } from '@preact/signals';
import type { Database, Progress, Result, Trace } from 'headrace';

import { lastStatement, settingIn } from '../editor/statements.js';
import { asError, counted, duration, errorType } from '../format.js';
import { Rows } from '../results/rows.js';
import { database, PAGE_SETTINGS } from './database.js';
import { remember } from './history.js';
import { samplesFor } from './samples.js';
import { schemaChanged } from './schema.js';
import { chosenChart, frameIndex, selectedStep } from './view.js';

/** A result is cut off here, because the page must hold it and it may be endless. */
const [MOST_ROWS, MOST_CELLS] = [5_000_000, 25_000_000];
/** Decimals then keep their trailing zeros. */
const exact = { decimals: true };

export interface Success {
  kind: 'success';
  /** Tells runs apart. A live result keeps that of its first. */
  startedAt: number;
  /** The script's last statement, which the rest is about. */
  statement: string;
  /** Absent if the statement has no result. */
  rows?: Rows;
  isCutOff: boolean;
  read: Pick<Progress, 'rowsRead' | 'bytesRead'>;
  elapsedMs: number;
  trace?: Trace;
}

export type Outcome = Success | { kind: 'failure'; error: Error } | { kind: 'cancelled' };

export const outcome = signal<Outcome | undefined>(undefined);
export const running = signal<{ startedAt: number; progress?: Progress } | undefined>(undefined);
export const isLive = signal(false);
export const isFromLink = signal(false);

let [current, watching] = [new AbortController(), new AbortController()];
/** The statement that a chosen chart belongs to. */
let chartedStatement = '';

/** The script may have set the zone, and so may the statement's own SETTINGS. */
async function zoneAfter(db: Database, statement: string, signal: AbortSignal): Promise<string> {
  const settings = { session_timezone: settingIn(statement, 'session_timezone'), ...PAGE_SETTINGS };
  return (await db.query<{ zone: string }>('SELECT timezone() AS zone', { settings, signal })).rows()[0].zone;
}

async function execute(db: Database, sql: string, signal: AbortSignal): Promise<Success> {
  const startedAt = performance.now();
  const success: Success = {
    kind: 'success',
    startedAt,
    statement: lastStatement(sql),
    isCutOff: false,
    read: { rowsRead: 0, bytesRead: 0 },
    elapsedMs: 0,
  };
  let shownAt = startedAt;
  const onProgress = (progress: Progress) => {
    success.read = progress;
    // A stream reports with every block, far more often than anyone can read.
    if (performance.now() - shownAt < 50) return;
    [shownAt, running.value] = [performance.now(), { startedAt, progress }];
  };
  const blocks: Result[] = [];
  let rowCount = 0;
  for await (const block of db.stream(sql, { signal, onProgress, exact, trace: true })) {
    success.isCutOff = block.rowCount > 0 && rowCount >= Math.min(MOST_ROWS, MOST_CELLS / block.schema.length);
    success.elapsedMs = performance.now() - startedAt;
    if (success.isCutOff) break;
    blocks.push(block);
    rowCount += block.rowCount;
    success.trace = block.trace;
  }
  success.elapsedMs ||= performance.now() - startedAt;
  if (blocks.length === 0) return success;
  const mayHaveTimes = blocks[0].schema.some(({ type }) => /DateTime|JSON|Dynamic/.test(type));
  return { ...success, rows: new Rows(blocks, mayHaveTimes ? await zoneAfter(db, success.statement, signal) : 'UTC') };
}

function summary(ended: Outcome): string {
  if (ended.kind !== 'success') return ended.kind === 'failure' ? errorType(ended.error) : 'Cancelled';
  return `${ended.rows ? counted(ended.rows.count, 'row') : 'Done'} in ${duration(ended.elapsedMs)}`;
}

/** Only a whole SELECT has a trace, and only that can be watched. */
async function followChanges(): Promise<void> {
  watching.abort();
  const { signal } = (watching = new AbortController());
  const first = outcome.value;
  if (!isLive.value || running.value || first?.kind !== 'success' || !first.trace || !first.rows) return;
  const { zone } = first.rows;
  const db = await database();
  if (signal.aborted) return;
  const onError = (thrown: unknown) => void (outcome.value = { kind: 'failure', error: asError(thrown) });
  db.watch(
    first.statement,
    (result) => {
      const rows = new Rows([result], zone);
      outcome.value = { ...first, rows, read: result.stats, elapsedMs: result.stats.elapsedMs };
    },
    { signal, onError, exact },
  );
}

export function setLive(isOn: boolean): void {
  isLive.value = isOn;
  void followChanges();
}

export function cancel(): void {
  current.abort();
}

interface RunOptions {
  restoresSamples?: boolean;
  /** What the editor has before the SQL. It is sent as blanks, so that an error's place is that in the editor. */
  textBefore?: string;
}

/** Gives how it ended, unless another run has taken its place. */
export async function run(
  sql: string,
  { restoresSamples = false, textBefore = '' }: RunOptions = {},
): Promise<Outcome | undefined> {
  current.abort();
  watching.abort();
  const own = (current = new AbortController());
  const cancelled = new Promise((resolve) => own.signal.addEventListener('abort', resolve));
  running.value = { startedAt: performance.now() };
  isFromLink.value = false;
  let ended: Outcome;
  try {
    await Promise.race([samplesFor(sql, restoresSamples), cancelled]);
    ended = await execute(await database(), textBefore.replace(/[^\n]/g, ' ') + sql, own.signal);
  } catch (thrown) {
    ended = own.signal.aborted ? { kind: 'cancelled' } : { kind: 'failure', error: asError(thrown) };
  }
  remember(sql, summary(ended));
  const refreshed = schemaChanged();
  // Where the next statement ends depends on the dialect.
  if (/\bdialect\b/i.test(sql)) await refreshed;
  if (own !== current) return undefined;
  batch(() => {
    if (ended.kind === 'success' && ended.statement !== chartedStatement) {
      chosenChart.value = undefined;
      chartedStatement = ended.statement;
    }
    outcome.value = ended;
    running.value = frameIndex.value = selectedStep.value = undefined;
  });
  void followChanges();
  return ended;
}
