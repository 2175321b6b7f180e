// What the views of a trace share about its plan steps.

import type { Trace } from 'headrace';

const COLORS = 8;

/** A step has the same colour in the plan, the pipeline and the timeline. */
export const stepColor = (step?: number): { '--step': string } => ({
  '--step': step === undefined ? 'var(--faint)' : `var(--series-${step % COLORS})`,
});

export interface StepTotals {
  processors: number;
  /** The rows that left it. */
  rows: number;
  busyMs: number;
}

export function stepTotals({ processors, edges }: Trace, step: number): StepTotals {
  const own = processors.filter((processor) => processor.step === step);
  const leaving = edges.filter(({ from, to }) => processors[from].step === step && processors[to].step !== step);
  return {
    processors: own.length,
    rows: leaving.reduce((sum, edge) => sum + edge.rows, 0),
    busyMs: own.reduce((sum, processor) => sum + processor.busyMs, 0),
  };
}
