// A histogram's bins, counted over all rows.

import { count } from '../../format.js';
import type { Column } from '../rows.js';
import { type ChartData, type ChartRequest, missingNotes, quantityAxis, ROW_COUNT } from './data.js';
import { DAY, edgesOver, type Extent, numberIntervals, numberLabels, timeIntervals, timeText } from './intervals.js';
import { withStaged } from './staging.js';

const MOST_BINS = 64;

export function histogramData({ roles: { rows }, signal, x }: ChartRequest & { x: Column }): Promise<ChartData> {
  const axis = quantityAxis(rows, x);
  const { zone } = axis;
  // The Float32 0.7 is a little less than the Float64 0.7, and must not fall into the bin before.
  const asStored = x.type.includes('Float32') ? Math.fround : (edge: number) => edge;

  return withStaged(rows, { quantities: { x } }, signal, async (ask) => {
    const notes = await missingNotes(ask, { x });
    const chart = { x: axis, y: ROW_COUNT, tipTitles: [x.label, ROW_COUNT.title], notes };
    const finite = 'FROM points WHERE isFinite(x)';
    const values = await ask<{ x: number }>(`SELECT DISTINCT x ${finite} LIMIT ${MOST_BINS + 2}`);
    if (values.length === 0) return { ...chart, points: [] };
    const [{ extent }] = await ask<{ extent: Extent }>(`SELECT [min(x), max(x)] AS extent ${finite}`);

    const bins = Math.min(MOST_BINS, 4 + 2 * Math.sqrt(rows.count));
    const intervals = zone ? timeIntervals(extent, bins, zone) : numberIntervals(extent, bins);
    // Whole hours get no bins of half an hour, of which every other would be empty.
    const grain = intervals
      .filter(({ size }) => !zone || size <= Math.max(DAY, extent[1] - extent[0]))
      .filter(({ size, floor }) => values.every(({ x }) => asStored(floor(zone ? x : x + size / 2)) === x))
      .at(-1);
    const interval = grain ?? intervals[0];
    const edges = edgesOver(extent, interval);
    if (asStored(edges[edges.length - 1]) <= extent[1]) edges.push(interval.next(edges[edges.length - 1]));
    const counts = await ask<{ bin: number; rows: number }>(
      `SELECT indexOf({edges:Array(Float64)}, edge) - 1 AS bin, rows
       FROM (SELECT roundDown(x, {edges:Array(Float64)}) AS edge, count() AS rows ${finite} GROUP BY edge) ORDER BY bin`,
      { edges: edges.map(asStored) },
    );

    const texts = zone ? edges.map((edge) => timeText(zone.wallTime(edge), interval)) : numberLabels(edges);
    // A bin of one number stands over that number's tick.
    const shift = grain && !zone ? interval.size / 2 : 0;
    const points = counts.map(({ bin, rows }) => ({
      x: edges[bin] - shift,
      xEnd: edges[bin + 1] - shift,
      y: rows,
      rows,
      tip: [grain ? texts[bin] : `${texts[bin]} to under ${texts[bin + 1]}`, count(rows)],
    }));
    return { ...chart, points };
  });
}
