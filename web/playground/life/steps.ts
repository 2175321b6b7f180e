// What the views of a trace share about its plan steps.

import type { Trace, TraceEdge } from 'headrace';

const COLORS = 8;

/** A step has the same colour in the plan, the pipeline and the timeline. */
export const stepColor = (step?: number): { '--step': string } => ({
  '--step': step === undefined ? 'var(--faint)' : `var(--series-${step % COLORS})`,
});

/** The steps that run a subquery before the main query, and what each does with its rows. */
const SUBQUERY_STEPS: Record<string, string | undefined> = {
  CreatingScalar: 'Runs first, and its value becomes a constant.',
  CreatingSet: 'Runs first, and its rows are kept to look values up in.',
  Materializing: 'Runs once, and its rows are kept for each step that reads them.',
};

export function purposeOfStep(name: string): string | undefined {
  return name === 'CreatingSets'
    ? 'Runs the subqueries one after another, and then the main query.'
    : SUBQUERY_STEPS[name];
}

/** The step, and those that its rows go on to. */
function pathToRoot({ steps }: Trace, step?: number): number[] {
  const path: number[] = [];
  for (let at = step; at !== undefined; at = steps[at].parent) path.push(at);
  return path;
}

/** The plan's name for the subquery that a step is a part of, such as `subquery1`. */
export function subqueryOf(trace: Trace, step?: number): string | undefined {
  const path = pathToRoot(trace, step).map((id) => trace.steps[id]);
  return path.find(({ name }) => SUBQUERY_STEPS[name])?.description;
}

export interface StepTotals {
  processors: number;
  /** The rows that left it, or that it kept if it ends a subquery. There are none to count if it never started. */
  rows?: number;
  busyMs: number;
}

export function stepTotals(trace: Trace, step: number): StepTotals {
  const { processors, edges, steps } = trace;
  const ofStep = processors.filter((processor) => processor.step === step);
  // A step without a processor passes on the rows of the steps below it, so all of those count as inside.
  const isInside = processors.map((processor) => pathToRoot(trace, processor.step).includes(step));
  const isCounted = SUBQUERY_STEPS[steps[step].name]
    ? ({ from, to }: TraceEdge) => processors[from].step !== step && processors[to].step === step
    : ({ from, to }: TraceEdge) => isInside[from] && !isInside[to];
  return {
    processors: ofStep.length,
    rows: isInside.includes(true) ? edges.filter(isCounted).reduce((sum, edge) => sum + edge.rows, 0) : undefined,
    busyMs: ofStep.reduce((sum, processor) => sum + processor.busyMs, 0),
  };
}
