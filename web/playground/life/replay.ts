// Playing a trace back. A frame is one call that the executor made, with what the call did to ports.

import type { ProcessorStatus, Trace, TraceEvent } from 'headrace';

export type PortEvent = Extract<TraceEvent, { edge: number }>;

export interface Frame {
  call: Exclude<TraceEvent, PortEvent>;
  changes: PortEvent[];
}

export interface PortState {
  isNeeded: boolean;
  /** The rows of the chunk that waits in it. */
  held: number;
  /** Who ended it: the producer finishes, the consumer closes. */
  end?: 'finish' | 'close';
}

export interface PipelineState {
  /** There is none before a processor's first `prepare`. */
  statuses: (ProcessorStatus | 'Working' | undefined)[];
  ports: PortState[];
}

export function framesOf({ events }: Trace): Frame[] {
  const frames: Frame[] = [];
  let changes: PortEvent[] = [];
  for (const event of events) {
    if ('edge' in event) {
      changes.push(event);
    } else {
      frames.push({ call: event, changes });
      changes = [];
    }
  }
  return frames;
}

/**
 * For each processor that was added while the query ran, the frame that added it. The trace does not tell, but an
 * expansion adds inputs to the processor that asked for it, and nothing touches those before.
 */
export function framesOfAdding({ processors, edges }: Trace, frames: Frame[]): (number | undefined)[] {
  const expansions = processors.map((): number[] => []);
  const firstTouches = edges.map(() => Infinity);
  frames.forEach(({ call, changes }, index) => {
    if (call.kind === 'prepare' && call.status === 'ExpandPipeline') expansions[call.processor].push(index);
    for (const { edge } of changes) firstTouches[edge] = Math.min(firstTouches[edge], index);
  });

  const addedAt: (number | undefined)[] = processors.map(() => undefined);
  function markUpstream(processor: number, frame: number): void {
    if ((addedAt[processor] ?? -1) >= frame) return;
    addedAt[processor] = frame;
    for (const { from, to } of edges) if (to === processor) markUpstream(from, frame);
  }
  edges.forEach(({ from, to }, edge) => {
    const frame = expansions[to].filter((index) => index < firstTouches[edge]).at(-1);
    if (frame !== undefined && firstTouches[edge] < Infinity) markUpstream(from, frame);
  });
  return addedAt;
}

/** The state after a frame, with what is needed to tell of it. */
export interface Moment {
  index: number;
  frame: Frame;
  state: PipelineState;
  addedAt: (number | undefined)[];
}

export const isYetToBeAdded = ({ index, addedAt }: Moment, processor: number): boolean =>
  (addedAt[processor] ?? 0) > index;

export function stateAfter(trace: Trace, frames: Frame[]): PipelineState {
  const statuses: PipelineState['statuses'] = trace.processors.map(() => undefined);
  const ports = trace.edges.map((): PortState => ({ isNeeded: false, held: 0 }));
  for (const { call, changes } of frames) {
    statuses[call.processor] = call.kind === 'work' ? 'Working' : call.status;
    for (const { kind, edge, rows } of changes) {
      const port = ports[edge];
      if (kind === 'need' || kind === 'unneed') port.isNeeded = kind === 'need';
      else if (kind !== 'finish') port.held = kind === 'push' ? rows : 0;
      if (kind === 'finish' || kind === 'close') port.end = kind;
    }
  }
  return { statuses, ports };
}
