// Drawing a chart with Observable Plot.

import * as Plot from '@observablehq/plot';

import type { Size } from '../../parts/hooks.js';
import type { Axis, ChartData, Point } from './data.js';
import { colorScale, extentOf, labelScale, scaleAcross, scaleUp, SERIES, widthOf } from './scales.js';
import type { Form } from './spec.js';

const LEGEND_HEIGHT = 56;
/** The height of a line of labels. */
const LEAST_BAND = 15;
const UPRIGHT_WIDTH = 11;
const MARGIN_RIGHT = 20;
/** Of the room that a label has. */
const BAR_SHARE = 0.8;
/** A line of up to so many points shows them all. */
const MOST_LINE_DOTS = 60;

const BASELINE = { stroke: 'var(--line-strong)' };
const MISSING = { text: 'missing', fill: 'var(--faint)', fontStyle: 'italic' };

/** The tooltip has the values as the table writes them, in the place of Plot's rounded ones. */
function tooltip({ tipTitles }: ChartData) {
  const channels = tipTitles.map(
    (label, line) => [`line${line}`, { label, value: (point: Point) => point.tip[line] }] as const,
  );
  const format = { x: false, y: false, x1: false, y1: false, z: false, fill: false, stroke: false, fillOpacity: false };
  return {
    channels: Object.fromEntries(channels),
    tip: { fill: 'var(--raised)', stroke: 'var(--line-strong)', lineWidth: 30, lineHeight: 1.3, format },
  };
}

const paintOf = ({ color }: ChartData) => (color ? 'color' : SERIES[0]);

/** For labels that must fit into a margin. */
const cutTo = (margin: number) =>
  ({ tickSize: 0, label: null, lineWidth: (margin - 6) / 10.5, textOverflow: 'ellipsis' }) as const;

/** An axis of labels down the left, with room for each. */
function labelsDown(axis: Axis, { width, height }: Size, leastBand = LEAST_BAND) {
  const { labels = [] } = axis;
  const marginLeft = Math.min(0.4 * width, widthOf(labels) + 6);
  const { ticks, tickFormat, ...scale } = labelScale(axis);

  return {
    axisMark: Plot.axisY(ticks as number[], { tickFormat, ...cutTo(marginLeft) }),
    options: {
      marginLeft,
      marginTop: 6,
      height: Math.max(labels.length * leastBand + 50, Math.min(height, labels.length * 56 + 50)),
      y: { ...scale, reverse: true },
    } satisfies Plot.PlotOptions,
  };
}

/** Of how many labels along the bottom only one has room. */
const crowding = ({ labels = [] }: Axis, width: number) => Math.ceil((labels.length * widthOf(labels)) / width);

/** Series stand side by side. A stack would show their sum, which averages and most other values do not have. */
function bars(data: ChartData, size: Size): Plot.PlotOptions {
  const { points, x, y } = data;
  const labelCount = x.labels?.length ?? 0;
  const abreast = new Set(points.map((point) => point.x)).size < points.length ? (data.color?.labels?.length ?? 1) : 1;
  const edge = (share: number) => (point: Point) =>
    point.x + BAR_SHARE * (((abreast > 1 ? (point.color ?? 0) : 0) + share) / abreast - 0.5);
  const values = [0, ...points.map((point) => point.y)];
  if (values.every((value) => !value)) values.push(1);
  const missing = points.filter((point) => point.missing);
  const look = { fill: paintOf(data), ...tooltip(data) };

  const up = scaleUp(y, values, size.height);
  const every = crowding(x, size.width - up.marginLeft - MARGIN_RIGHT);
  if (labelCount > 6 && (every === 1 || x.isAscending)) {
    const marks = [
      Plot.rect(points, { x1: edge(0), x2: edge(1), y1: 0, y2: 'y', ...look, tip: { ...look.tip, pointer: 'x' } }),
      Plot.text(missing, { x: edge(0.5), y: 0, dy: -4, rotate: -90, textAnchor: 'start', ...MISSING }),
      Plot.ruleY([0], BASELINE),
    ];
    return { ...up, x: labelScale(x, every), marks };
  }
  const { axisMark, options } = labelsDown(x, size, Math.max(LEAST_BAND, 8 * abreast));
  const across = scaleAcross(y, values, size.width - options.marginLeft - MARGIN_RIGHT, { widens: true });
  const marks = [
    axisMark,
    Plot.rect(points, { y1: edge(0), y2: edge(1), x1: 0, x2: 'y', ...look, tip: { ...look.tip, pointer: 'y' } }),
    Plot.text(missing, { y: edge(0.5), x: 0, dx: 5, textAnchor: 'start', ...MISSING }),
    Plot.ruleX([0], BASELINE),
  ];
  // Many bars scroll, so their scale comes first.
  return { ...options, marginTop: 40, marginBottom: 10, x: { ...across, axis: 'top', grid: true }, marks };
}

function quantityScales({ x, y }: ChartData, xs: number[], ys: number[], size: Size): Plot.PlotOptions {
  const up = scaleUp(y, ys, size.height);
  return { ...up, marginBottom: x.zone ? 54 : 44, x: scaleAcross(x, xs, size.width - up.marginLeft - MARGIN_RIGHT) };
}

function pointScales(data: ChartData, size: Size): Plot.PlotOptions {
  const xs = data.points.map((point) => point.x);
  const ys = data.points.map((point) => point.y);
  return quantityScales(data, xs, ys, size);
}

function line(data: ChartData, size: Size): Plot.PlotOptions {
  const { points } = data;
  const joins = (point: Point, other?: Point) => other && other.color === point.color && !Number.isNaN(other.y);
  // A point between two gaps has no line to show it.
  const dots = points.filter(
    (point, at) => points.length <= MOST_LINE_DOTS || !(joins(point, points[at - 1]) || joins(point, points[at + 1])),
  );
  const marks = [
    Plot.line(points, { x: 'x', y: 'y', stroke: paintOf(data), strokeWidth: 1.75, ...tooltip(data) }),
    Plot.dot(dots, { x: 'x', y: 'y', fill: paintOf(data) }),
  ];
  return { ...pointScales(data, size), marks };
}

function scatter(data: ChartData, size: Size): Plot.PlotOptions {
  const { points } = data;
  const isCrowded = points.length > 300;
  const [, mostRows] = extentOf(points.map((point) => point.rows));
  const byRows = (point: Point) => 0.35 + (0.65 * Math.log(point.rows)) / Math.log(mostRows);
  const fillOpacity = mostRows > 1 ? { value: byRows, scale: null } : isCrowded ? 0.55 : 0.9;
  const r = isCrowded ? 2.5 : size.width > 600 ? 5 : 3.5;
  const scales = pointScales(data, size);
  const dots = Plot.dot(points, { x: 'x', y: 'y', fill: paintOf(data), r, fillOpacity, ...tooltip(data) });
  return { ...scales, x: { ...scales.x, grid: true, inset: 10 }, marks: [dots] };
}

function histogram(data: ChartData, size: Size): Plot.PlotOptions {
  const { points } = data;
  const xs = points.flatMap((point) => [point.x, point.xEnd ?? NaN]);
  const { channels, tip } = tooltip(data);
  const look = { fill: SERIES[0], insetLeft: 0.5, insetRight: 0.5, channels };
  const bins = Plot.rect(points, { x1: 'x', x2: 'xEnd', y1: 0, y2: 'y', ...look, tip: { ...tip, pointer: 'x' } });
  return {
    ...quantityScales(data, xs, [0, ...points.map((point) => point.y)], size),
    marks: [bins, Plot.ruleY([0], BASELINE)],
  };
}

function heatmap(data: ChartData, size: Size): Plot.PlotOptions {
  const { points, x, y } = data;
  const { axisMark, options } = labelsDown(y, size);
  const side = (name: 'x' | 'y', offset: number) => (point: Point) => point[name] + offset;
  const box = { x1: side('x', -0.5), x2: side('x', 0.5), y1: side('y', -0.5), y2: side('y', 0.5) };
  const marks = [
    axisMark,
    Plot.rect(
      points.filter((point) => !point.missing),
      { ...box, fill: 'color', inset: 1, rx: 2, ...tooltip(data) },
    ),
    Plot.text(
      points.filter((point) => point.missing),
      { x: 'x', y: 'y', ...MISSING, text: () => '–' },
    ),
  ];
  const width = size.width - options.marginLeft - MARGIN_RIGHT;
  const { labels = [] } = x;
  // Unlike numbers, names cannot be told from their neighbours, so they stand upright to make room for each.
  const isUpright = !x.isAscending && crowding(x, width) > 1;
  const every = isUpright ? Math.ceil((labels.length * UPRIGHT_WIDTH) / width) : crowding(x, width);
  const { ticks, tickFormat, ...scale } = labelScale(x, every);
  const margin = isUpright ? Math.min(120, widthOf(labels)) + 6 : 40;
  const look = isUpright ? { tickRotate: -90, ...cutTo(margin) } : { tickSize: 0, label: x.title, labelArrow: false };
  // Many rows scroll, so the names of the columns come first.
  const top = Plot.axisX(ticks as number[], { anchor: 'top', tickFormat, ...look });
  const height = options.height + (isUpright ? margin - 40 : 0);
  return { ...options, height, marginTop: margin, marginBottom: 10, x: scale, marks: [...marks, top] };
}

const FORMS = { Bar: bars, Line: line, Scatter: scatter, Histogram: histogram, Heatmap: heatmap };

export function drawChart(form: Form, data: ChartData, { width, height }: Size): Element {
  const colors = data.points.map((point) => point.color ?? NaN);
  const size = { width, height: Math.max(160, height - (data.color ? LEGEND_HEIGHT : 0)) };
  return Plot.plot({
    ...size,
    color: data.color && colorScale(data.color, colors, width),
    ariaLabel: `${form} chart of ${[data.x, data.y, data.color].flatMap((axis) => axis?.title ?? []).join(', ')}`,
    marginTop: 28,
    marginRight: MARGIN_RIGHT,
    marginBottom: 44,
    style: { fontFamily: 'inherit', fontSize: '11.5px', overflow: 'visible' },
    ...FORMS[form](data, size),
  });
}
