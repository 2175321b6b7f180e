// What the executor did for one SELECT. crate/wasm/src/trace.rs packs it.

import type { PackedTrace } from '../protocol.js';
import { clientError } from './error.js';
import type { Field } from './result.js';

const STATUSES = ['NeedData', 'PortFull', 'Finished', 'Ready', 'Async', 'ExpandPipeline'] as const;
const EVENT_KINDS = ['prepare', 'work', 'need', 'unneed', 'push', 'pull', 'close', 'finish'] as const;
const EVENT_WIDTH = 5;
const [DEFAULT_EVENTS, MOST_EVENTS] = [20_000, 1_000_000];

export type ProcessorStatus = (typeof STATUSES)[number];

export interface TraceStep {
  name: string;
  description: string;
  /** The step that reads its rows. The root has none. */
  parent?: number;
  columns: Field[];
}

export interface TraceProcessor {
  name: string;
  /** The step that added it. Those that hand the result to the caller have none. */
  step?: number;
  inputRows: number;
  outputRows: number;
  workCalls: number;
  busyMs: number;
  threads: number[];
}

/** A connection from one processor's output port to another's input port. */
export interface TraceEdge {
  from: number;
  to: number;
  rows: number;
}

export type TraceEvent =
  | { kind: 'prepare'; processor: number; status: ProcessorStatus }
  | { kind: 'work'; processor: number; thread: number; startMs: number; durationMs: number }
  /** Part of the `prepare` that comes next. `rows` are those of the chunk that was moved, or that `close` dropped. */
  | { kind: 'need' | 'unneed' | 'push' | 'pull' | 'close' | 'finish'; edge: number; rows: number };

/** Steps, processors and edges are referred to by their places in these arrays. */
export interface Trace {
  steps: TraceStep[];
  processors: TraceProcessor[];
  edges: TraceEdge[];
  events: TraceEvent[];
  /** There were more events than `maxEvents`. All else is still complete. */
  isTruncated: boolean;
}

export type TraceOption = boolean | { maxEvents?: number };

/** The most events to keep, if a trace is wanted. */
export function traceLimit(option?: TraceOption): number | undefined {
  if (!option) return undefined;
  const limit = (option === true ? undefined : option.maxEvents) ?? DEFAULT_EVENTS;
  if (Number.isInteger(limit) && limit >= 1 && limit <= MOST_EVENTS) return limit;
  throw clientError('BAD_ARGUMENTS', `trace.maxEvents must be an integer from 1 to ${MOST_EVENTS}, not ${limit}`);
}

function unpackEvent([code, subject, value, startMs, durationMs]: Float64Array): TraceEvent {
  const kind = EVENT_KINDS[code];
  if (kind === 'prepare') return { kind, processor: subject, status: STATUSES[value] };
  if (kind === 'work') return { kind, processor: subject, thread: value, startMs, durationMs };
  return { kind, edge: subject, rows: value };
}

export function unpackTrace(packed: PackedTrace): Trace {
  const steps = packed.steps.map(([name, description, parent, columns]) => {
    return { name, description, parent, columns: columns.map(([name, type]) => ({ name, type })) };
  });
  const processors = packed.processors.map(([name, step, workCalls, busyMs, threads]) => {
    return { name, step, inputRows: 0, outputRows: 0, workCalls, busyMs, threads };
  });
  const edges = packed.edges.map(([from, to, rows]) => ({ from, to, rows }));
  for (const { from, to, rows } of edges) {
    processors[from].outputRows += rows;
    processors[to].inputRows += rows;
  }
  const events = Array.from({ length: packed.events.length / EVENT_WIDTH }, (_, index) =>
    unpackEvent(packed.events.subarray(index * EVENT_WIDTH, (index + 1) * EVENT_WIDTH)),
  );
  return { steps, processors, edges, events, isTruncated: packed.isTruncated };
}
