// When each thread was in which processor's `work`.

import type { Trace } from 'headrace';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';

import { count, duration, percent, shortCount } from '../format.js';
import { useSize } from '../parts/hooks.js';
import { frameIndex, tab } from '../state/view.js';
import { framesOf } from './replay.js';
import { type Work, workByKind } from './work.js';
import { Zoom } from './zoom.js';

const TICK_SPACING = 90;

/** Round times, about so many of them. */
function ticksUpTo(endMs: number, wanted: number): number[] {
  const power = 10 ** Math.floor(Math.log10(endMs / wanted));
  const stride = power * ([1, 2, 5].find((factor) => factor * power >= endMs / wanted) ?? 10);
  return Array.from({ length: Math.ceil(endMs / stride) }, (_, index) => Number((index * stride).toPrecision(12)));
}

function stepInto(frame: number): void {
  frameIndex.value = frame;
  tab.value = 'Pipeline';
}

function Lanes({ trace, kinds, zoom }: { trace: Trace; kinds: Work[]; zoom: number }) {
  const colors = new Map(kinds.flatMap(({ processors, color }) => processors.map((id) => [id, color])));
  const [scroller, { width }] = useSize();
  const calls = useMemo(
    () => framesOf(trace).flatMap(({ call }, frame) => (call.kind === 'work' ? [{ ...call, frame }] : [])),
    [trace],
  );
  // A last call that is too short for the clock still needs room for its bar.
  const endMs = 1.01 * calls.reduce((end, call) => Math.max(end, call.startMs + call.durationMs), 0.1);
  const threads = [...new Set(calls.map((call) => call.thread))].sort((a, b) => a - b);
  const ticks = ticksUpTo(endMs, Math.max(2, (width * zoom) / TICK_SPACING));

  // Zooming keeps the time that is in the middle there.
  const zoomBefore = useRef(zoom);
  const leftBefore = scroller.current?.scrollLeft ?? 0;
  useLayoutEffect(() => {
    scroller.current?.scrollTo({ left: ((leftBefore + width / 2) * zoom) / zoomBefore.current - width / 2 });
    zoomBefore.current = zoom;
  }, [zoom]);

  return (
    <div class="lanes">
      <div class="lane-names">
        {threads.map((thread) => (
          <small key={thread}>Thread {thread}</small>
        ))}
      </div>
      <div ref={scroller} class="lane-scroller">
        <div style={{ width: percent(zoom) }}>
          {ticks.map((ms) => (
            <small key={ms} class="tick" style={{ left: percent(ms / endMs) }}>
              {ms / endMs < 1 - 50 / (width * zoom) && `${ms} ms`}
            </small>
          ))}
          {threads.map((thread) => (
            <svg key={thread} class="lane" role="img" aria-label={`The work calls of thread ${thread}`}>
              {calls
                .filter((call) => call.thread === thread)
                .map(({ frame, processor, startMs, durationMs }) => (
                  <rect
                    key={frame}
                    x={percent(startMs / endMs)}
                    width={Math.max(1, (durationMs / endMs) * width * zoom - 0.75)}
                    height="100%"
                    rx={1.5}
                    style={{ '--step': colors.get(processor) }}
                    onClick={() => stepInto(frame)}
                  >
                    <title>{`${trace.processors[processor].name}: ${duration(durationMs)}`}</title>
                  </rect>
                ))}
            </svg>
          ))}
        </div>
      </div>
    </div>
  );
}

function WorkTable({ trace, kinds }: { trace: Trace; kinds: Work[] }) {
  const mostBusy = Math.max(...kinds.map((kind) => kind.busyMs)) || 1;
  return (
    <table class="work">
      <thead>
        <tr>
          <th>Processor</th>
          <th class="roomy">Plan step</th>
          <th class="number">Calls</th>
          <th class="number roomy">Rows out</th>
          <th class="number">Time</th>
          <td class="roomy" />
        </tr>
      </thead>
      <tbody>
        {kinds.map(({ name, step, processors, calls, rows, busyMs, color }) => (
          <tr key={`${step} ${name}`} style={{ '--step': color }}>
            <th scope="row">
              {name} {processors.length > 1 && <small>×{processors.length}</small>}
            </th>
            <td class="roomy">{step !== undefined && trace.steps[step].name}</td>
            <td class="number">{count(calls)}</td>
            <td class="number roomy">{shortCount(rows)}</td>
            <td class="number">{duration(busyMs)}</td>
            <td class="share roomy">
              <div style={{ width: percent(busyMs / mostBusy) }} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function Timeline({ trace }: { trace: Trace }) {
  const [zoom, setZoom] = useState(1);
  const kinds = useMemo(() => workByKind(trace), [trace]);
  return (
    <>
      <div class="view-bar">
        <p class="caption">
          Each bar is one <code>work()</code> call. Click it to step through from there.
          {trace.isTruncated && ' Only the start of the run was recorded, but the table counts all of it.'}
          {!crossOriginIsolated && ' This page is not isolated, so it has one thread and a coarse clock.'}
        </p>
        <Zoom value={zoom} factor={2} range={[1, 64]} onChange={setZoom} />
      </div>
      <div class="timeline">
        <Lanes trace={trace} kinds={kinds} zoom={zoom} />
        <WorkTable trace={trace} kinds={kinds} />
      </div>
    </>
  );
}
