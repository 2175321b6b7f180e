// The result as a chart, and the controls that change it.

import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';

import { asError, count } from '../../format.js';
import { useSize } from '../../parts/hooks.js';
import { Failure, Placeholder } from '../../parts/placeholder.js';
import { chosenChart } from '../../state/view.js';
import type { Rows } from '../rows.js';
import type { ChartData } from './data.js';
import type { drawChart } from './drawing.js';
import { Roles } from './roles.js';
import { candidates, type ChartSpec, type Combiner, COMBINERS, fits, type Form, forms, type Slot } from './spec.js';
import { specFor, suggestSpec } from './suggestion.js';

interface Prepared {
  form: Form;
  data: ChartData;
  draw: typeof drawChart;
}

function ColumnChoice({ rows, spec, slot }: { rows: Rows; spec: ChartSpec; slot: Slot }) {
  const columns = candidates(rows, slot);
  function choose(place: string): void {
    // A sum that suited one value may not suit the next.
    const combiner = slot.label === 'Value' ? undefined : spec.combiner;
    chosenChart.value = { ...spec, combiner, [slot.channel]: columns[Number(place)]?.label };
  }
  return (
    <label class="field">
      {slot.label}
      <select
        value={columns.findIndex(({ label }) => label === spec[slot.channel])}
        onChange={(event) => choose(event.currentTarget.value)}
      >
        {slot.without && <option value={-1}>{slot.without}</option>}
        {columns.map(({ label }, place) => (
          <option key={place} value={place}>
            {label}
          </option>
        ))}
      </select>
    </label>
  );
}

function CombinerChoice({ spec, used }: { spec: ChartSpec; used: Combiner }) {
  return (
    <label class="field">
      Combine
      <select
        value={spec.combiner ?? used}
        onChange={(event) => (chosenChart.value = { ...spec, combiner: event.currentTarget.value as Combiner })}
      >
        {Object.entries(COMBINERS).map(([name, label]) => (
          <option key={name} value={name}>
            {label}
          </option>
        ))}
      </select>
    </label>
  );
}

/** A new spec cancels the work for the last. New rows wait for it, or a live result might never be drawn. */
function usePrepared(roles: Roles, spec: ChartSpec): { prepared?: Prepared | Error; isBusy: boolean } {
  const specKey = JSON.stringify(spec);
  const [done, setDone] = useState<{ specKey: string; prepared: Prepared | Error }>();
  const queue = useRef(Promise.resolve());
  const stop = useMemo(() => new AbortController(), [specKey]);
  useEffect(() => () => stop.abort(), [stop]);
  useEffect(() => {
    let isLatest = true;
    async function prepare(): Promise<Prepared> {
      const { chartData, drawChart } = await import('./drawing.js');
      return { form: spec.form, data: await chartData(roles, spec, stop.signal), draw: drawChart };
    }
    queue.current = queue.current.then(async () => {
      if (!isLatest) return;
      const prepared = await prepare().catch(asError);
      if (!stop.signal.aborted) setDone({ specKey, prepared });
    });
    return () => void (isLatest = false);
  }, [roles, stop]);
  return { prepared: done?.prepared, isBusy: done?.specKey !== specKey };
}

function Drawing({ prepared: { form, data, draw } }: { prepared: Prepared }) {
  const [host, size] = useSize();
  useLayoutEffect(() => {
    if (size.width > 0) host.current?.replaceChildren(draw(form, data, size));
  }, [data, size.width, size.height]);
  return <div ref={host} class="drawing" />;
}

function Picture({ prepared }: { prepared?: Prepared | Error }) {
  if (!prepared) return <Placeholder title="Drawing" />;
  if (prepared instanceof Error) return <Failure error={prepared} />;
  const hasValues = prepared.data.points.some(({ y, missing }) => Number.isFinite(y) && !missing);
  return hasValues ? <Drawing prepared={prepared} /> : <Placeholder title="No values to draw" />;
}

/** One row has nothing to compare, so its values stand alone. */
function Figures({ rows }: { rows: Rows }) {
  return (
    <dl class="figures">
      {rows.schema.map(({ name, index }) => (
        <div key={index}>
          <dt class="one-line">{name}</dt>
          <dd class="one-line">{rows.text(0, index)}</dd>
        </div>
      ))}
    </dl>
  );
}

function ChartWithControls({ roles, spec, isCutOff }: { roles: Roles; spec: ChartSpec; isCutOff: boolean }) {
  const { prepared, isBusy } = usePrepared(roles, spec);
  const data = prepared instanceof Error ? undefined : prepared?.data;
  const offers = useMemo(
    () => (Object.keys(forms) as Form[]).map((form) => ({ form, offer: specFor(roles, form) })),
    [roles],
  );
  const cutOff = `Only the first ${count(roles.rows.count)} rows, where the query was stopped. Use GROUP BY to draw them all.`;
  const notes = [...(isCutOff ? [cutOff] : []), ...(data?.notes ?? [])];
  return (
    <>
      <div class="view-bar">
        <div class="segments" role="group" aria-label="Form of the chart">
          {offers.map(({ form, offer }) => (
            <button
              key={form}
              aria-pressed={form === spec.form}
              disabled={!offer && form !== spec.form}
              onClick={() => form !== spec.form && (chosenChart.value = offer)}
            >
              {form}
            </button>
          ))}
        </div>
        <div class="fields">
          {forms[spec.form].map((slot) => (
            <ColumnChoice key={slot.channel} rows={roles.rows} spec={spec} slot={slot} />
          ))}
          {data?.combiner && <CombinerChoice spec={spec} used={data.combiner} />}
        </div>
      </div>
      {notes.length > 0 && (
        <p class="chart-notes" role="note">
          {notes.join(' ')}
        </p>
      )}
      <div class="chart" aria-busy={isBusy}>
        <Picture prepared={prepared} />
      </div>
    </>
  );
}

export function Chart({ rows, statement, isCutOff }: { rows: Rows; statement: string; isCutOff: boolean }) {
  const chosen = chosenChart.value;
  const roles = useMemo(() => new Roles(rows, statement), [rows, statement]);
  const spec = useMemo(() => (chosen && fits(rows, chosen) ? chosen : suggestSpec(roles)), [roles, chosen]);
  if (rows.count === 0) return <Placeholder title="No rows to draw" />;
  if (rows.count === 1) return <Figures rows={rows} />;
  if (!spec)
    return <Placeholder title="Nothing to draw">A chart needs a column of numbers, times or text.</Placeholder>;
  return <ChartWithControls roles={roles} spec={spec} isCutOff={isCutOff} />;
}
