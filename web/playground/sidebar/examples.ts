// The queries that the playground offers. The first runs on a first visit.

import { editor, replaceText, runAll } from '../editor/editor.js';
import type { ChartSpec } from '../results/chart/spec.js';
import { startFeed, stopFeed } from '../state/feed.js';
import { draft } from '../state/history.js';
import { setLive } from '../state/run.js';
import { withSamples } from '../state/samples.js';
import { chosenChart, frameIndex, type Tab, tab } from '../state/view.js';

export interface Example {
  title: string;
  topic: string;
  sql: string;
  tab: Tab;
  chart?: ChartSpec;
  /** What starts once it has run. */
  then?: 'feed' | 'step-through';
}

export const isShown = ({ sql }: Example): boolean =>
  draft.value.replace(/examples\.(?=flights|airports|weather)/g, '') === sql;

export async function openExample(example: Example): Promise<void> {
  stopFeed();
  setLive(false);
  const sql = withSamples(example.sql);
  replaceText(sql);
  // After a script has set things up, Run repeats only its last statement.
  editor.dispatch({ selection: { anchor: sql.length }, scrollIntoView: example.then === 'feed' });
  if ((await runAll(true))?.kind !== 'success') return;
  tab.value = example.tab;
  chosenChart.value = example.chart;
  if (example.then === 'step-through') frameIndex.value = 0;
  if (example.then === 'feed') {
    setLive(true);
    await startFeed();
  }
}

export const examples: Example[] = [
  {
    title: 'Busiest airports',
    topic: 'GROUP BY',
    tab: 'Table',
    sql: `-- Three million US flights, from January to June 2001.
SELECT origin, count() AS flights,
    round(avg(delay), 1) AS mean_delay,
    round(100 * countIf(delay > 15) / flights, 1) AS percent_late,
    topK(3)(destination) AS top_destinations
FROM flights
GROUP BY origin
ORDER BY flights DESC
LIMIT 20`,
  },
  {
    title: 'When flights run late',
    topic: 'Dates',
    tab: 'Chart',
    chart: { form: 'Heatmap', x: 'hour', y: 'day', color: 'mean_delay' },
    sql: `-- Delays build up through the day, and Friday evening is the worst.
SELECT dateName('weekday', date) AS day, toHour(date) AS hour,
    round(avg(delay), 1) AS mean_delay
FROM flights
WHERE hour BETWEEN 6 AND 22
GROUP BY day, hour
ORDER BY min(toDayOfWeek(date)), hour`,
  },
  {
    title: 'How a bad day unfolds',
    topic: 'Funnel',
    tab: 'Chart',
    sql: `-- For each airport and day: did a delay of 15 minutes lead to ever longer ones within 6 hours?
SELECT ['15 minutes', 'then 1 hour', 'then 2 hours', 'then 4 hours'][stage] AS reached, count() AS airport_days
FROM (
    SELECT windowFunnel(21600)(date, delay < 60, delay BETWEEN 60 AND 119,
        delay BETWEEN 120 AND 239, delay >= 240) AS level
    FROM flights WHERE delay >= 15
    GROUP BY origin, toDate(date)
)
ARRAY JOIN range(1, level + 1) AS stage
GROUP BY stage ORDER BY stage`,
  },
  {
    title: 'Longest dry spells',
    topic: 'Arrays',
    tab: 'Table',
    sql: `-- Gather a year's rainy days into an array, and look at the gaps between them.
SELECT location, toYear(date) AS year,
    arrayMax(gaps) - 1 AS longest_dry_spell,
    arrayCount(gap -> gap > 7, gaps) AS dry_weeks,
    arraySlice(arrayDifference(arraySort(groupArray(toDayOfYear(date)))) AS gaps, 2, 12) AS first_gaps
FROM weather
WHERE precipitation > 0
GROUP BY location, year
ORDER BY longest_dry_spell DESC`,
  },
  {
    title: 'Delays are catching',
    topic: 'ASOF JOIN',
    tab: 'Chart',
    sql: `-- Pair each flight from Chicago with the one before it on the same route.
WITH chicago AS (SELECT * FROM flights WHERE origin = 'ORD')
SELECT intDiv(earlier.delay, 10) * 10 AS previous_delay, round(avg(later.delay), 1) AS mean_delay
FROM chicago AS later
ASOF JOIN chicago AS earlier ON later.destination = earlier.destination AND later.date > earlier.date
WHERE earlier.delay BETWEEN 0 AND 179
GROUP BY previous_delay
ORDER BY previous_delay`,
  },
  {
    title: 'Seasons in two cities',
    topic: 'Window',
    tab: 'Chart',
    sql: `-- A moving average of each day's high, in °C.
SELECT date, location,
    round(avg(temp_max) OVER fortnight, 1) AS high
FROM weather
WINDOW fortnight AS (PARTITION BY location ORDER BY date ROWS BETWEEN 7 PRECEDING AND 7 FOLLOWING)
ORDER BY date, location`,
  },
  {
    title: 'A live departures board',
    topic: 'Mat. view',
    tab: 'Chart',
    then: 'feed',
    sql: `CREATE DATABASE IF NOT EXISTS examples;
DROP VIEW IF EXISTS examples.departure_totals;
CREATE OR REPLACE TABLE examples.departures (date DateTime, origin String, delay Int16)
ENGINE = MergeTree ORDER BY date;

-- The page replays flights into departures. The view sums each block as it arrives.
CREATE MATERIALIZED VIEW examples.departure_totals ENGINE = SummingMergeTree ORDER BY origin
AS SELECT origin, countIf(delay > 15) AS late FROM examples.departures GROUP BY origin;

SELECT origin, sum(late) AS late_flights
FROM examples.departure_totals GROUP BY origin
ORDER BY late_flights DESC, origin LIMIT 12`,
  },
  {
    title: 'A map of departures',
    topic: 'JOIN',
    tab: 'Chart',
    chart: { form: 'Scatter', x: 'longitude', y: 'latitude', color: 'mean_delay' },
    sql: `SELECT longitude, latitude, round(avg(delay), 1) AS mean_delay, city
FROM flights
JOIN airports ON origin = iata
WHERE latitude BETWEEN 24 AND 50 AND longitude > -130
GROUP BY ALL
HAVING count() > 500`,
  },
  {
    title: 'Worst routes of each hub',
    topic: 'LIMIT BY',
    tab: 'Table',
    sql: `-- The three routes from each hub whose bad days are worst.
SELECT origin, destination, count() AS flights,
    quantilesExact(0.5, 0.9, 0.99)(delay) AS delay_p50_p90_p99,
    bar(delay_p50_p90_p99[2], 0, 100, 24) AS p90
FROM flights
WHERE origin IN ('ATL', 'DFW', 'LAX', 'ORD')
GROUP BY origin, destination
HAVING flights > 500
ORDER BY origin, delay_p50_p90_p99[2] DESC
LIMIT 3 BY origin`,
  },
  {
    title: 'A million rows to scroll',
    topic: 'Grid',
    tab: 'Table',
    sql: `SELECT * FROM flights ORDER BY date LIMIT 1000000`,
  },
  {
    title: 'How LIMIT stops a read',
    topic: 'Replay',
    tab: 'Pipeline',
    then: 'step-through',
    sql: `-- Step through the run below. Demand travels upstream to the table, and a chunk comes back.
-- Then Limit closes its input, and the rest of the table is never read.
SELECT * FROM flights LIMIT 1`,
  },
  {
    title: 'What the optimizer moves',
    topic: 'Plan',
    tab: 'Plan',
    sql: `-- Each condition sinks into the read of its own table, and the limit into the sort.
SELECT city, date, delay
FROM flights
JOIN airports ON origin = iata
WHERE state = 'CO' AND delay > 120
ORDER BY delay DESC
LIMIT 5`,
  },
  {
    title: 'Every thread at work',
    topic: 'Timeline',
    tab: 'Timeline',
    sql: `-- Each thread reads and aggregates its own blocks. Then they merge the groups, and sort them.
SELECT origin, destination, toDate(date) AS day, sum(delay) AS minutes_lost
FROM flights
GROUP BY origin, destination, day
ORDER BY minutes_lost DESC
LIMIT 10`,
  },
];
