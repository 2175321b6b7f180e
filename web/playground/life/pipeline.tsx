// The processor graph, with the totals of the run or a step-through of it.

import type { Trace } from 'headrace';
import { useLayoutEffect, useMemo, useState } from 'preact/hooks';

import { count, counted, duration, pixels } from '../format.js';
import { clamp, drag } from '../parts/dragging.js';
import { useSize } from '../parts/hooks.js';
import { Placeholder } from '../parts/placeholder.js';
import { frameIndex, selectedStep } from '../state/view.js';
import { Graph } from './graph.js';
import { layOut } from './layout.js';
import { narrate, purposeOf } from './narration.js';
import { framesOf, framesOfAdding, stateAfter } from './replay.js';
import { purposeOfStep, stepTotals, subqueryOf } from './steps.js';
import { Transport } from './transport.js';
import { Zoom } from './zoom.js';

/** Laying out more would freeze the page for seconds. */
const MOST_PROCESSORS = 400;
/** Below this the text is hard to read, so the graph scrolls instead. */
const LEAST_FITTED_SCALE = 0.78;

function ProcessorName({ trace, id }: { trace: Trace; id: number }) {
  const { name, step } = trace.processors[id];
  const subquery = subqueryOf(trace, step);
  return (
    <>
      <strong>{name}</strong>
      {subquery && ` (in ${subquery})`}
    </>
  );
}

function AboutProcessor({ trace, id }: { trace: Trace; id: number }) {
  const { name, inputRows, outputRows, workCalls, busyMs, threads } = trace.processors[id];
  const where = `${threads.length > 1 ? 'threads' : 'thread'} ${threads.join(', ')}`;
  return (
    <>
      <ProcessorName trace={trace} id={id} /> {purposeOf(name)} {counted(inputRows, 'row')} in, {count(outputRows)} out.{' '}
      {workCalls > 0
        ? `${counted(workCalls, 'work call')} took ${duration(busyMs)} on ${where}.`
        : 'It made no work call.'}
    </>
  );
}

function AboutStep({ trace, id }: { trace: Trace; id: number }) {
  const { name, description } = trace.steps[id];
  const { processors, rows = 0, busyMs } = stepTotals(trace, id);
  return (
    <>
      <strong>{name}</strong> {description && <code>{description}</code>} {purposeOfStep(name)}{' '}
      {counted(processors, 'processor')} gave {counted(rows, 'row')} in {duration(busyMs)} of work.
    </>
  );
}

function PortLegend() {
  const looks = { idle: 'Not needed', needed: 'Needed', full: 'Holds a chunk', finished: 'Finished', closed: 'Closed' };
  return (
    <ul class="port-legend" aria-label="States of a port">
      {Object.entries(looks).map(([look, label]) => (
        <li key={look}>
          <svg width={20} height={4} aria-hidden>
            <path d="M0,2H20" class={`port ${look}`} stroke-width={2} />
          </svg>
          {label}
        </li>
      ))}
    </ul>
  );
}

/** A finger scrolls by itself. */
function pan(down: PointerEvent): void {
  const canvas = down.currentTarget as HTMLElement;
  const { scrollLeft, scrollTop, clientWidth, clientHeight } = canvas;
  const isOnScrollBar = down.target === canvas && (down.offsetX > clientWidth || down.offsetY > clientHeight);
  if (down.pointerType !== 'mouse' || down.button !== 0 || isOnScrollBar) return;
  if (!(down.target as Element).closest('button')) drag(down, (x, y) => canvas.scrollTo(scrollLeft - x, scrollTop - y));
}

function Explorer({ trace }: { trace: Trace }) {
  const [canvas, size] = useSize();
  const [selected, setSelected] = useState<number>();
  const [zoomed, setZoomed] = useState<number>();
  const isAcross = innerWidth > 600;
  const layout = useMemo(() => layOut(trace, isAcross), [trace, isAcross]);
  const frames = useMemo(() => framesOf(trace), [trace]);
  const addedAt = useMemo(() => framesOfAdding(trace, frames), [trace]);
  const [index, step] = [frameIndex.value, selectedStep.value];
  const moment =
    index === undefined
      ? undefined
      : { index, frame: frames[index], state: stateAfter(trace, frames.slice(0, index + 1)), addedAt };
  const fitting = Math.min(size.width / layout.width, isAcross ? size.height / layout.height : 1);
  const scale = zoomed ?? clamp(Math.floor(100 * fitting) / 100, LEAST_FITTED_SCALE, 1.15);

  // Where rows flow downwards, their first source may be far to one side.
  useLayoutEffect(() => {
    if (!isAcross) canvas.current?.querySelector('.step-box')?.scrollIntoView({ block: 'nearest', inline: 'center' });
  }, [layout, size.width]);

  useLayoutEffect(() => {
    const wanted = moment ? '[aria-current=true]' : '.step-box:has([aria-pressed=true])';
    canvas.current?.querySelector(wanted)?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }, [index, step, size.width]);

  const select = (processor?: number) => {
    setSelected(processor);
    if (processor !== undefined) selectedStep.value = undefined;
  };
  useLayoutEffect(() => setSelected(undefined), [index]);

  return (
    <>
      <div class="view-bar">
        <div class="segments" role="group" aria-label="What the graph shows">
          <button aria-pressed={!moment} onClick={() => (frameIndex.value = undefined)}>
            Totals
          </button>
          <button aria-pressed={!!moment} disabled={frames.length === 0} onClick={() => (frameIndex.value ??= 0)}>
            Step through
          </button>
        </div>
        {moment && <Transport index={moment.index} frames={frames.length} />}
        <Zoom value={scale} factor={1.25} range={[0.2, 2]} onChange={setZoomed} />
      </div>
      <div class="canvas" ref={canvas} onPointerDown={pan}>
        <div style={pixels({ width: layout.width * scale, height: layout.height * scale })}>
          <div
            class="graph"
            style={{ scale: String(scale), ...pixels({ width: layout.width, height: layout.height }) }}
          >
            <Graph trace={trace} layout={layout} moment={moment} selected={selected} onSelect={select} />
          </div>
        </div>
      </div>
      <div class="narration">
        <p role="log">
          {selected !== undefined ? (
            <AboutProcessor trace={trace} id={selected} />
          ) : moment ? (
            <>
              <code>{moment.frame.call.kind}()</code> <ProcessorName trace={trace} id={moment.frame.call.processor} />{' '}
              {narrate(trace, moment)}
              {trace.isTruncated &&
                moment.index === frames.length - 1 &&
                ' The trace ends here, but the query went on.'}
            </>
          ) : step !== undefined ? (
            <AboutStep trace={trace} id={step} />
          ) : (
            'Each step of the plan became the processors inside its outline. Choose one to see what it did.'
          )}
        </p>
        {moment && <PortLegend />}
      </div>
    </>
  );
}

export function Pipeline({ trace }: { trace: Trace }) {
  if (trace.processors.length <= MOST_PROCESSORS) return <Explorer trace={trace} />;
  return (
    <Placeholder title={`${count(trace.processors.length)} processors are too many to draw`}>
      The timeline lists them. SETTINGS max_threads = 1 makes a smaller graph.
    </Placeholder>
  );
}
