// Histograms that filter each other. Nothing here depends on the engine behind the connector.

import { type Connector, Coordinator, makeClient, Selection } from '@uwdata/mosaic-core';
import { count, Query } from '@uwdata/mosaic-sql';
import { createAPIContext } from '@uwdata/vgplot';

export const COLUMNS = {
  delay: 'Delay (minutes)',
  hour: 'Hour of departure',
  distance: 'Distance (km)',
  seats: 'Seats',
};

/** Made from the row's number, so that every engine has the same. Evening flights are later, and long ones larger. */
const flights = (rows: number) => `
  CREATE TABLE flights AS
  SELECT
    CAST(floor(-20 + 40 * a + 7 * (5 + 19 * b) * c * c * c * c) AS INTEGER) AS delay,
    5 + 19 * b AS hour,
    CAST(floor(150 + 4000 * d * d) AS INTEGER) AS distance,
    CAST(floor(50 + 180 * d + 120 * a * c) AS INTEGER) AS seats
  FROM (
    SELECT
      CAST(i * 7919 % 10007 AS DOUBLE) / 10007 AS a,
      CAST(i * 104729 % 100003 AS DOUBLE) / 100003 AS b,
      CAST(i * 15485863 % 1000003 AS DOUBLE) / 1000003 AS c,
      CAST(i * 32452843 % 999983 AS DOUBLE) / 999983 AS d
    FROM generate_series(1, ${rows}) AS numbers(i)
  ) AS draws`;

interface Options {
  rows: number;
  parent: HTMLElement;
  /** Tells how many flights are selected. */
  status: HTMLElement;
  /** Whether Mosaic first sums the rows up for the chart that is being brushed. */
  preaggregates?: boolean;
}

/** The part of vgplot's API that is used here. Its own declarations leave the context untyped. */
type Plotting = Record<
  | 'from'
  | 'bin'
  | 'count'
  | 'rectY'
  | 'intervalX'
  | 'xDomain'
  | 'xLabel'
  | 'yLabel'
  | 'yTickFormat'
  | 'width'
  | 'height',
  (...args: unknown[]) => unknown
> & {
  plot(...directives: unknown[]): HTMLElement;
  Fixed: symbol;
};

export async function showDashboard(
  connector: Connector,
  { rows, parent, status, preaggregates = true }: Options,
): Promise<Selection> {
  const coordinator = new Coordinator(connector, { logger: null, preagg: { enabled: preaggregates } });
  await coordinator.exec(flights(rows));
  const vg = createAPIContext({ coordinator }) as Plotting;
  const brush = Selection.crossfilter();

  const histogram = ([column, label]: [string, string]) =>
    vg.plot(
      vg.rectY(vg.from('flights', { filterBy: brush }), {
        x: vg.bin(column),
        y: vg.count(),
        fill: '#2a6f97',
        insetLeft: 0.5,
      }),
      vg.intervalX({ as: brush }),
      vg.xDomain(vg.Fixed),
      vg.xLabel(label),
      vg.yLabel('Flights'),
      vg.yTickFormat('s'),
      vg.width(460),
      vg.height(220),
    );
  parent.className = 'plots';
  parent.replaceChildren(...Object.entries(COLUMNS).map(histogram));

  makeClient({
    coordinator,
    selection: brush,
    query: (filter) => Query.from('flights').select({ flights: count() }).where(filter),
    queryResult(table) {
      const [{ flights }] = table as Iterable<{ flights: number }>;
      status.textContent = `${flights.toLocaleString('en')} flights`;
    },
  });
  return brush;
}
