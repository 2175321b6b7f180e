// Lines and dots. Of many rows, the engine picks those that make the picture look as all of them would.

import { count } from '../../format.js';
import type { Column } from '../rows.js';
import { type ChartData, type ChartRequest, missingNotes, quantityAxis } from './data.js';
import { labelsOf, magnitudeOf } from './labels.js';
import { quantityReader } from './quantities.js';
import { MOST_SERIES } from './spec.js';
import { withStaged } from './staging.js';

/** Up to so many rows are all drawn. */
const MOST_POINTS = 5000;
const LINE_SLICES = 1000;
const [GRID_COLUMNS, GRID_ROWS] = [160, 60];

/** Which of so many equal parts of its range a quantity is in. */
const part = (name: string, parts: number) =>
  `floor(ifNotFinite((${name} - ${name}Min) / (${name}Max - ${name}Min), 0) * ${parts})`;

const range = (name: string) =>
  `(SELECT min(${name}) FROM points WHERE isFinite(${name})) AS ${name}Min,
   (SELECT max(${name}) FROM points WHERE isFinite(${name})) AS ${name}Max`;

/** The first, last, lowest and highest row of each slice (M4). A slice without values gives a gap. */
const lineOutline = (drawn: string) => `
  SELECT arrayJoin(arrayDistinct(if(countIf(isFinite(y)) = 0, [min(row)], [
    argMinIf(row, x, isFinite(y)), argMaxIf(row, x, isFinite(y)), argMinIf(row, y, isFinite(y)), argMaxIf(row, y, isFinite(y))
  ]))) AS picked, any(z) AS series, 1 AS rows
  FROM (WITH ${range('x')} SELECT *, ${part('x', LINE_SLICES)} AS slice FROM points WHERE ${drawn}) GROUP BY slice, z`;

/** A row from each cell of a grid that has any, so that no outlier is lost. */
const thinnedDots = (drawn: string) => `
  WITH ${range('x')}, ${range('y')}
  SELECT min(row) AS picked, z AS series, count() AS rows FROM points WHERE ${drawn}
  GROUP BY ${part('x', GRID_COLUMNS)}, ${part('y', GRID_ROWS)}, z`;

const everyRow = (drawn: string) => `SELECT row AS picked, z AS series, 1 AS rows FROM points WHERE ${drawn}`;

export function positionedData({
  spec,
  roles,
  signal,
  x,
  y,
  color,
}: ChartRequest & { x: Column; y: Column }): Promise<ChartData> {
  const { rows } = roles;
  const isLine = spec.form === 'Line';
  const shade = !isLine && color?.kind === 'number' ? color : undefined;
  const quantities = { x, y, ...(shade && { shade }) };
  const staged = { labels: { z: shade ? undefined : color }, quantities };

  return withStaged(rows, staged, signal, async (ask) => {
    const size = isLine ? magnitudeOf('y') : undefined;
    const series =
      color && !shade ? await labelsOf(ask, roles, { staged: 'z', column: color, most: MOST_SERIES, size }) : undefined;
    const keys = series?.keys ?? [''];
    // A line keeps the rows without a y, where it breaks.
    const needed = isLine ? ['x'] : Object.keys(quantities);
    const drawn = ['z IN {keys:Array(String)}', ...needed.map((name) => `isFinite(${name})`)].join(' AND ');
    const isThinned = rows.count > MOST_POINTS;
    const query = !isThinned ? everyRow : isLine ? lineOutline : thinnedDots;
    const picks = await ask<{ picked: number; series: string; rows: number }>(
      `SELECT * FROM (${query(drawn)}) ORDER BY picked`,
      { keys },
    );

    const notes = [...(series?.notes ?? []), ...(await missingNotes(ask, quantities))];
    if (isThinned && isLine) notes.push(`The highs and lows of ${count(rows.count)} rows.`);
    const hasMerged = picks.some((pick) => pick.rows > 1);
    if (hasMerged)
      notes.push(`Of ${count(rows.count)} rows, those that overlap share a dot, which is stronger for more.`);

    const xAt = quantityReader(rows, x);
    const yAt = quantityReader(rows, y);
    const shadeAt = shade && quantityReader(rows, shade);
    const told = color ? [x, y, color] : [x, y];
    const points = picks.map(({ picked, series, rows: merged }) => ({
      x: xAt(picked),
      y: Number.isFinite(yAt(picked)) ? yAt(picked) : NaN,
      color: shadeAt ? shadeAt(picked) : keys.indexOf(series),
      rows: merged,
      tip: [...told.map(({ index }) => rows.text(picked, index)), ...(hasMerged ? [count(merged)] : [])],
    }));
    return {
      points: isLine ? points.sort((a, b) => a.color - b.color || a.x - b.x) : points,
      x: quantityAxis(rows, x),
      y: quantityAxis(rows, y),
      color: shade ? quantityAxis(rows, shade) : series?.axis,
      tipTitles: [...told.map(({ label }) => label), ...(hasMerged ? ['Rows here'] : [])],
      notes,
    };
  });
}
