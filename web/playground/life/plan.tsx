// The plan before and after optimization, side by side.

import type { Trace } from 'headrace';
import { ArrowRight } from 'lucide-preact';
import type { ComponentChildren } from 'preact';

import { counted, duration, shortCount } from '../format.js';
import { useExplain } from '../parts/hooks.js';
import { frameIndex, selectedStep, tab } from '../state/view.js';
import { type Branch, itemsOf, outline } from './outline.js';
import { purposeOfStep, stepColor, stepTotals } from './steps.js';

interface PlanStep {
  name: string;
  description: string;
  /** Its place in the trace, if it ran. */
  id?: number;
}

function readStep(line: string): PlanStep {
  const [, name, description = ''] = /^(\S+)(?: \((.*)\))?$/.exec(line) ?? ['', line];
  return { name, description };
}

function stepsBelow(trace: Trace, parent?: number): Branch<PlanStep>[] {
  return trace.steps.flatMap(({ name, description, ...step }, id) =>
    step.parent === parent ? [{ item: { name, description, id }, children: stepsBelow(trace, id) }] : [],
  );
}

/** The steps that have no equal in the other plan, each of whose steps counts once. */
function unmatched(steps: PlanStep[], other: PlanStep[]): Set<PlanStep> {
  const free = [...other];
  const takesEqual = ({ name, description }: PlanStep) => {
    const place = free.findIndex((step) => step.name === name && step.description === description);
    return place >= 0 && free.splice(place, 1).length > 0;
  };
  return new Set(steps.filter((step) => !takesEqual(step)));
}

/** Only a step with several inputs indents them, so a chain reads as one column. */
function Steps({ branch, card }: { branch: Branch<PlanStep>; card: (step: PlanStep) => ComponentChildren }) {
  const inputs = branch.children.map((child, index) => <Steps key={index} branch={child} card={card} />);
  return (
    <>
      {card(branch.item)}
      {inputs.length > 1 ? (
        <ul>
          {inputs.map((input, index) => (
            <li key={index}>{input}</li>
          ))}
        </ul>
      ) : (
        inputs
      )}
    </>
  );
}

function Title({ step, badge }: { step: PlanStep; badge?: string }) {
  return (
    <>
      <strong>
        {step.name} {badge && <mark>{badge}</mark>}
      </strong>
      {step.description && <code>{step.description}</code>}
      {purposeOfStep(step.name) && <span class="caption">{purposeOfStep(step.name)}</span>}
    </>
  );
}

function showProcessors(step: number): void {
  selectedStep.value = step;
  frameIndex.value = undefined;
  tab.value = 'Pipeline';
  document.getElementById('tab-Pipeline')?.focus();
}

export function Plan({ statement, trace }: { statement: string; trace: Trace }) {
  const lines = useExplain('optimize = 0', statement);
  const [before, after] = [Array.isArray(lines) ? outline(lines, readStep) : [], stepsBelow(trace)];
  const [gone, added] = [unmatched(itemsOf(before), itemsOf(after)), unmatched(itemsOf(after), itemsOf(before))];
  const isRewritten = (step: PlanStep) => [...added].some(({ name }) => name === step.name);

  const analyzed = (step: PlanStep) => (
    <div class="step">
      <Title step={step} badge={gone.has(step) && !isRewritten(step) ? 'Optimized away' : undefined} />
    </div>
  );
  const optimized = (step: PlanStep) => {
    const id = step.id ?? 0;
    const { rows, busyMs, processors } = stepTotals(trace, id);
    const title = <Title step={step} badge={before.length > 0 && added.has(step) ? 'Rewritten' : undefined} />;
    if (processors === 0 || rows === undefined) {
      return (
        <div class="step">
          {title}
          <small>
            {rows === undefined ? 'Never started' : `${counted(rows, 'row', shortCount)} · needs no processor`}
          </small>
        </div>
      );
    }
    return (
      <button
        class="step"
        style={stepColor(id)}
        title={`Show its ${counted(processors, 'processor')}`}
        onClick={() => showProcessors(id)}
      >
        {title}
        <small>
          {counted(rows, 'row', shortCount)}
          {busyMs > 0 && ` · ${duration(busyMs)}`} <ArrowRight />
        </small>
      </button>
    );
  };
  return (
    <>
      <p class="view-bar caption">Rows flow from the bottom up. Choose a step that ran to see its processors.</p>
      <div class="plans">
        <section aria-label="Before optimization">
          <h3>Before optimization</h3>
          {lines instanceof Error ? (
            <p class="caption">{lines.message.split('\n')[0]}</p>
          ) : (
            before.map((root, index) => <Steps key={index} branch={root} card={analyzed} />)
          )}
        </section>
        <section aria-label="After optimization">
          <h3>After optimization, as it ran</h3>
          {after.map((root, index) => (
            <Steps key={index} branch={root} card={optimized} />
          ))}
        </section>
      </div>
    </>
  );
}
