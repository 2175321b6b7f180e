// The result as a chart, and the controls that change it.

import { useEffect, useMemo, useState } from 'preact/hooks';

import { asError } from '../format.js';
import { useSize } from '../parts/hooks.js';
import { Failure, Placeholder } from '../parts/placeholder.js';
import { chosenChart } from '../state/view.js';
import { type ChartData, chartData } from './chart-data.js';
import { candidates, type ChartSpec, fits, type Form, forms, type Slot, specFor, suggestSpec } from './chart-spec.js';
import type { Rows } from './rows.js';

function ColumnChoice({ rows, spec, slot }: { rows: Rows; spec: ChartSpec; slot: Slot }) {
  const columns = candidates(rows, slot);
  const choose = (place: string) => (chosenChart.value = { ...spec, [slot.channel]: columns[Number(place)]?.name });
  return (
    <label class="field">
      {slot.label}
      <select
        value={columns.findIndex(({ name }) => name === spec[slot.channel])}
        onChange={(event) => choose(event.currentTarget.value)}
      >
        {slot.without && <option value={-1}>{slot.without}</option>}
        {columns.map(({ name }, place) => (
          <option key={place} value={place}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
}

function Drawing({ spec, data }: { spec: ChartSpec; data: ChartData }) {
  const [host, { width, height }] = useSize();
  const [error, setError] = useState<Error>();
  useEffect(() => {
    let isWanted = width > 0;
    import('./plot.js')
      .then(({ drawChart }) => isWanted && host.current?.replaceChildren(drawChart(spec, data, { width, height })))
      .then(
        () => setError(undefined),
        (thrown) => setError(asError(thrown)),
      );
    return () => void (isWanted = false);
  }, [spec, data, width, height]);
  return (
    <div class="chart">
      {error && <Failure error={error} />}
      <div ref={host} hidden={error !== undefined} />
    </div>
  );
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

export function Chart({ rows }: { rows: Rows }) {
  const chosen = chosenChart.value;
  const spec = useMemo(() => (chosen && fits(rows, chosen) ? chosen : suggestSpec(rows)), [rows, chosen]);
  const data = useMemo(() => spec && chartData(rows, spec), [rows, spec]);
  const offers = useMemo(
    () => (Object.keys(forms) as Form[]).map((form) => ({ form, offer: specFor(rows, form) })),
    [rows],
  );
  if (rows.count === 0) return <Placeholder title="No rows to draw" />;
  if (rows.count === 1) return <Figures rows={rows} />;
  if (!spec || !data)
    return <Placeholder title="Nothing to draw">A chart needs a column of numbers, times or text.</Placeholder>;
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
            <ColumnChoice key={slot.channel} rows={rows} spec={spec} slot={slot} />
          ))}
        </div>
        {data.notes.length > 0 && <small class="chart-notes">{data.notes.join(' ')}</small>}
      </div>
      <Drawing spec={spec} data={data} />
    </>
  );
}
