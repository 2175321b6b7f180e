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
