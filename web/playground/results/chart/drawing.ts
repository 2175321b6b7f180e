// From a result to a picture. This module and those below it are loaded when the first chart is wanted.

import type { ChartData } from './data.js';
import { groupedData } from './groups.js';
import { histogramData } from './histogram.js';
import { positionedData } from './positions.js';
import type { Roles } from './roles.js';
import type { ChartSpec } from './spec.js';
import { topListData } from './top-list.js';

export { drawChart } from './plot.js';

export async function chartData(roles: Roles, spec: ChartSpec, signal: AbortSignal): Promise<ChartData> {
  const [x, y, color] = [spec.x, spec.y, spec.color].map((name) =>
    roles.rows.schema.find(({ label }) => label === name),
  );
  if (!x) throw new Error(`The result has no column ${spec.x}`);
  const isByKeys = color && color !== x && [x, color].every((column) => roles.keys.includes(column));
  if (spec.form === 'Bar' && isByKeys && y && roles.isTopListOfPairs(y)) return topListData(roles.rows, x, color, y);
  const request = { spec, roles, signal, x, y, color };
  if (spec.form === 'Bar' || spec.form === 'Heatmap') return groupedData(request);
  return spec.form === 'Histogram' || !y ? histogramData(request) : positionedData({ ...request, y });
}
