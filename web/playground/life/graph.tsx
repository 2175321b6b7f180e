// The drawing of a pipeline: its totals, or its state in one frame.

import type { Trace, TraceProcessor } from 'headrace';

import { counted, duration, percent, pixels, shortCount } from '../format.js';
import { selectedStep } from '../state/view.js';
import { type Layout, nameLines } from './layout.js';
import { isYetToBeAdded, type Moment, type PortState } from './replay.js';
import { stepColor, subqueryOf } from './steps.js';

interface GraphProps {
  trace: Trace;
  layout: Layout;
  moment?: Moment;
  selected?: number;
  onSelect: (processor?: number) => void;
}

function portLook({ end, held, isNeeded }: PortState): string {
  return held > 0 ? 'full' : end === 'close' ? 'closed' : end ? 'finished' : isNeeded ? 'needed' : 'idle';
}

/** The rows that it gave, or those that it took if it gave none. */
function figures({ inputRows, outputRows, busyMs, workCalls }: TraceProcessor): string {
  const rows =
    outputRows === 0 && inputRows > 0 ? `${shortCount(inputRows)} in` : counted(outputRows, 'row', shortCount);
  return workCalls > 0 ? `${rows} · ${duration(busyMs)}` : rows;
}

/** A chunk waits in the middle of its connection. It moves in the frames that push and pull it. */
function Chunks({ layout, moment }: Pick<Required<GraphProps>, 'layout' | 'moment'>) {
  return moment.state.ports.map(({ held, end }, id) => {
    const move = moment.frame.changes.find(({ edge, kind }) => edge === id && (kind === 'push' || kind === 'pull'));
    const { path, middle } = layout.edges[id];
    return (
      <>
        {end === 'close' && (
          <span class="closed-mark" style={pixels({ left: middle.x, top: middle.y })} aria-hidden>
            ×
          </span>
        )}
        {(held > 0 || move) && (
          <span
            key={move && moment.index}
            class={`chunk ${move?.kind ?? ''}`}
            style={{ offsetPath: `path('${path}')` }}
          >
            {shortCount(move?.rows ?? held)}
          </span>
        )}
      </>
    );
  });
}

export function Graph({ trace, layout, moment, selected, onSelect }: GraphProps) {
  const mostRows = Math.max(1, ...trace.edges.map((edge) => edge.rows));
  const mostBusy = Math.max(...trace.processors.map((processor) => processor.busyMs)) || 1;
  const isAbsent = (processor: number) => moment !== undefined && isYetToBeAdded(moment, processor);
  const isStepAbsent = (step: number) =>
    trace.processors.every((processor, id) => processor.step !== step || isAbsent(id));
  const chooseStep = (step: number) => {
    selectedStep.value = selectedStep.value === step ? undefined : step;
    onSelect();
  };
  return (
    <>
      {layout.steps.map(
        (box, step) =>
          box && (
            <div
              key={step}
              class={isStepAbsent(step) ? 'step-box absent' : 'step-box'}
              style={{ ...pixels(box), ...stepColor(step) }}
            >
              <button
                class="one-line"
                aria-pressed={selectedStep.value === step}
                title={trace.steps[step].description}
                onClick={() => chooseStep(step)}
              >
                {trace.steps[step].name}
              </button>
              {subqueryOf(trace, step) && <small>{subqueryOf(trace, step)}</small>}
            </div>
          ),
      )}
      <svg width={layout.width} height={layout.height} aria-hidden>
        {layout.edges.map(({ path }, id) => {
          const { from, rows } = trace.edges[id];
          const look = moment ? portLook(moment.state.ports[id]) : rows > 0 ? 'used' : 'finished';
          return (
            <path
              key={id}
              d={path}
              class={`port ${isAbsent(from) ? 'absent' : look}`}
              stroke-width={moment ? 2 : 1.25 + 3.5 * Math.sqrt(rows / mostRows)}
            />
          );
        })}
      </svg>
      {trace.processors.map((processor, id) => {
        const status = moment?.state.statuses[id];
        return (
          <button
            key={id}
            class={isAbsent(id) ? 'processor absent' : 'processor'}
            style={{
              ...pixels(layout.processors[id]),
              ...stepColor(processor.step),
              '--busy': percent(moment ? 0 : processor.busyMs / mostBusy),
            }}
            data-name={processor.name}
            data-status={moment && (status ?? 'Unprepared')}
            aria-current={moment?.frame.call.processor === id}
            aria-pressed={selected === id}
            onClick={() => onSelect(selected === id ? undefined : id)}
          >
            <strong>{nameLines(processor.name).map((line, index) => [index > 0 && <br />, line])}</strong>
            {moment ? (
              <small class="status">{status ?? (isAbsent(id) ? 'Not added yet' : 'Not prepared')}</small>
            ) : (
              <small>{figures(processor)}</small>
            )}
          </button>
        );
      })}
      {moment && <Chunks layout={layout} moment={moment} />}
    </>
  );
}
