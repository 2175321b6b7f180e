// The work of a trace's processors, added up over those of one name and step.

import type { Trace } from 'headrace';

import { stepColor } from './steps.js';

export interface Work {
  name: string;
  step?: number;
  processors: number[];
  calls: number;
  rows: number;
  busyMs: number;
  /** A shade of its step's colour. */
  color: string;
}

const SHADES = ['transparent 0%', 'var(--surface) 50%', 'var(--text) 40%', 'var(--surface) 25%'];

/** Steps are in the order in which rows pass them. Within one, the busiest comes first. */
export function workByKind({ processors }: Trace): Work[] {
  const kinds = new Map<string, Omit<Work, 'color'>>();
  processors.forEach(({ name, step, workCalls, outputRows, busyMs }, id) => {
    if (workCalls === 0) return;
    const kind = kinds.get(`${step} ${name}`) ?? { name, step, processors: [], calls: 0, rows: 0, busyMs: 0 };
    kind.processors.push(id);
    kind.calls += workCalls;
    kind.rows += outputRows;
    kind.busyMs += busyMs;
    kinds.set(`${step} ${name}`, kind);
  });
  const place = (step?: number) => step ?? Number.MAX_SAFE_INTEGER;
  const sorted = [...kinds.values()].sort((a, b) => place(a.step) - place(b.step) || b.busyMs - a.busyMs);
  return sorted.map((kind, index) => {
    const shade = SHADES[(index - sorted.findIndex(({ step }) => step === kind.step)) % SHADES.length];
    return { ...kind, color: `color-mix(in srgb, ${stepColor(kind.step)['--step']}, ${shade})` };
  });
}
