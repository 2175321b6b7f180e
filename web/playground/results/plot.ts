// Drawing a chart with Observable Plot. It is loaded when the first chart is wanted.

import * as Plot from '@observablehq/plot';

import { percent } from '../format.js';
import type { Size } from '../parts/hooks.js';
import type { ChartData } from './chart-data.js';
import { type ChartSpec, MOST_SERIES } from './chart-spec.js';

const palette = (name: string, length: number) => Array.from({ length }, (_, index) => `var(--${name}-${index})`);
const [SERIES, RAMP] = [palette('series', MOST_SERIES), palette('ramp', 7)];
const [CHARACTER, LEGEND_HEIGHT, LEAST_BAND] = [6.8, 56, 15];
const COUNT = 'rows';

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 4 });
const plain = new Intl.NumberFormat('en', { maximumSignificantDigits: 6, useGrouping: false });

/** One notation for a whole axis. Years must stay as they are. */
function tickFormatFor(values: unknown[]): (value: number) => string {
  const notation = values.some((value) => Math.abs(Number(value)) >= 10_000) ? compact : plain;
  return (value) => notation.format(value);
}

/** The browser mixes the colours, so they follow the theme. */
function alongRamp(share: number): string {
  const place = share * (RAMP.length - 1);
  const below = Math.min(Math.floor(place), RAMP.length - 2);
  return `color-mix(in oklab, ${RAMP[below]}, ${RAMP[below + 1]} ${percent(place - below)})`;
}

const tip = { fill: 'var(--raised)', stroke: 'var(--line-strong)' };
const longest = (labels: string[] = []) => labels.reduce((most, label) => Math.max(most, label.length), 0);

type ColorScale = Plot.ScaleOptions & Pick<Plot.LegendOptions, 'width' | 'marginLeft'>;

function colorScale({ series, points }: ChartData, label: string | undefined, width: number): ColorScale {
  if (series) return { type: 'categorical', domain: series, range: SERIES, legend: true, label };
  if (points[0]?.color === undefined) return {};
  const tickFormat = tickFormatFor(points.map((point) => point.color));
  const legend = { legend: true, label, tickFormat, width: Math.min(300, width), marginLeft: 1 };
  return { type: 'quantize', n: RAMP.length, interpolate: alongRamp, ...legend };
}

/** An axis of labels down the left, with room for them. */
function labelsDown(domain: string[] = [], label: string | undefined, { width, height }: Size) {
  const marginLeft = Math.min(0.36 * width, longest(domain) * CHARACTER + 16);
  return {
    axis: Plot.axisY({ tickSize: 0, label: null, lineWidth: (marginLeft - 8) / 11, textOverflow: 'ellipsis' }),
    options: {
      marginLeft,
      marginTop: 6,
      height: Math.max(domain.length * LEAST_BAND + 50, Math.min(height, domain.length * 56 + 50)),
      y: { type: 'band', domain, label, padding: 0.2 },
    } satisfies Plot.PlotOptions,
  };
}

/** An axis of labels along the bottom, with only as many as fit. */
function labelsAcross(domain: string[] = [], label: string | undefined, width: number): Plot.ScaleOptions {
  const every = Math.ceil((domain.length * (longest(domain) * CHARACTER + 8)) / width);
  return { type: 'band', domain, label, tickSize: 0, ticks: domain.filter((_, index) => index % every === 0) };
}

function formOptions(spec: ChartSpec, data: ChartData, size: Size): Plot.PlotOptions {
  const { points } = data;
  const paint = spec.color === undefined ? SERIES[0] : 'color';
  const quantity = (label: string | undefined, values: unknown[]): Plot.ScaleOptions => {
    const ticks = values[0] instanceof Date ? {} : { tickFormat: tickFormatFor(values) };
    return { label, labelArrow: 'none', tickSize: 0, tickPadding: 8, ...ticks };
  };
  const x = quantity(
    spec.x,
    points.map((point) => point.x),
  );
  const heights = spec.form === 'Histogram' ? [points.length] : points.map((point) => point.y);
  const y = { ...quantity(spec.y ?? COUNT, heights), grid: true, nice: true };
  const baseline = { stroke: 'var(--line-strong)' };
  switch (spec.form) {
    case 'Bar': {
      const domain = data.xDomain ?? [];
      const fitsAcross = domain.length * (longest(domain) * CHARACTER + 8) < size.width - 70;
      if (domain.length > 6 && (fitsAcross || domain.every((label) => /^-?\d/.test(label)))) {
        const bars = Plot.barY(points, { x: 'x', y: 'y', fill: paint, tip });
        const across = { ...labelsAcross(domain, spec.x, size.width - 70), padding: 0.2 };
        return { x: across, y, marks: [bars, Plot.ruleY([0], baseline)] };
      }
      const { axis, options } = labelsDown(domain, spec.x, size);
      const bars = Plot.barX(points, { x: 'y', y: 'x', fill: paint, tip });
      // Many bars scroll, so their scale comes first.
      return {
        ...options,
        marginTop: 40,
        marginBottom: 10,
        x: { ...y, axis: 'top' },
        marks: [axis, bars, Plot.ruleX([0], baseline)],
      };
    }
    case 'Line': {
      const line = Plot.line(points, { x: 'x', y: 'y', stroke: paint, strokeWidth: 1.75, sort: 'x', tip });
      return { x, y, marks: [line, points.length <= 60 ? Plot.dot(points, { x: 'x', y: 'y', fill: paint }) : null] };
    }
    case 'Scatter': {
      const [r, fillOpacity] = points.length > 300 ? [2.5, 0.55] : [size.width > 600 ? 5 : 3.5, 0.9];
      const dots = Plot.dot(points, { x: 'x', y: 'y', fill: paint, r, fillOpacity, tip });
      return { x: { ...x, grid: true, inset: 10 }, y, marks: [dots] };
    }
    case 'Histogram': {
      const bins = Plot.binX(
        { y: 'count' },
        { x: 'x', thresholds: Math.min(size.width / 16, 2 * Math.sqrt(points.length)) },
      );
      return { x, y, marks: [Plot.rectY(points, { ...bins, fill: SERIES[0], tip }), Plot.ruleY([0], baseline)] };
    }
    case 'Heatmap': {
      const { axis, options } = labelsDown(data.yDomain, spec.y, size);
      return {
        ...options,
        x: { ...labelsAcross(data.xDomain, spec.x, size.width - options.marginLeft), padding: 0 },
        y: { ...options.y, padding: 0 },
        marks: [axis, Plot.cell(points, { x: 'x', y: 'y', fill: 'color', inset: 1, rx: 2, tip })],
      };
    }
  }
}

export function drawChart(spec: ChartSpec, data: ChartData, { width, height }: Size): Element {
  const color = colorScale(data, spec.color ?? COUNT, width);
  const size = { width, height: Math.max(160, height - (color.legend ? LEGEND_HEIGHT : 0)) };
  return Plot.plot({
    ...size,
    color,
    ariaLabel: `${spec.form} chart of ${[spec.x, spec.y, spec.color].filter(Boolean).join(', ')}`,
    marginTop: 28,
    marginLeft: 48,
    marginBottom: 44,
    style: { fontFamily: 'inherit', fontSize: '11.5px', overflow: 'visible' },
    ...formOptions(spec, data, size),
  });
}
