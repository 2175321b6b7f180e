// A chart's axes and colours, as Observable Plot's options.

import type * as Plot from '@observablehq/plot';

import { percent } from '../../format.js';
import type { Axis } from './data.js';
import { DAY, edgesOver, type Extent, numberIntervals, numberLabels, timeIntervals, timeLabels } from './intervals.js';
import { MOST_SERIES } from './spec.js';

const palette = (name: string, length: number) => Array.from({ length }, (_, index) => `var(--${name}-${index})`);
export const SERIES = palette('series', MOST_SERIES);
const RAMP = palette('ramp', 7);

const CHARACTER_WIDTH = 6.8;

/** The room that the longest of these needs, with a gap. */
export function widthOf(labels: string[]): number {
  return (
    Math.max(0, ...labels.flatMap((label) => label.split('\n')).map(({ length }) => length)) * CHARACTER_WIDTH + 10
  );
}

export function extentOf(values: number[]): Extent {
  const finite = values.filter(Number.isFinite);
  return [finite.reduce((a, b) => Math.min(a, b), Infinity), finite.reduce((a, b) => Math.max(a, b), -Infinity)];
}

interface Ticks {
  ticks: number[];
  labels: string[];
}

/** About so many. With `widens` they enclose the extent, and otherwise they lie in it. */
function ticksOver(extent: Extent, parts: number, { zone, isWhole }: Axis, widens: boolean): Ticks {
  const [min, max] = extent;
  const intervals = zone ? timeIntervals(extent, parts, zone) : numberIntervals(extent, parts);
  const interval = intervals.find(({ size }) => !isWhole || size >= (zone ? DAY : 1)) ?? intervals[0];
  const edges = edgesOver(extent, interval).filter(Number.isFinite);
  const ticks = edges.filter((edge, at) => (widens ? at === 0 || edges[at - 1] < max : edge >= min && edge <= max));
  return { ticks, labels: zone ? timeLabels(ticks, interval, zone) : numberLabels(ticks) };
}

/** A single value gets some room around it. */
function spread([min, max]: Extent, { zone, isWhole }: Axis): Extent {
  const margin = zone ? DAY : isWhole && Math.abs(min) < 1e15 ? 1 : Math.abs(min) / 10 || 1;
  return min < max ? [min, max] : [min - margin, max + margin];
}

/** The most ticks whose labels fit side by side. */
function ticksAcross(extent: Extent, width: number, axis: Axis, widens: boolean): Ticks {
  for (let parts = Math.max(2, Math.floor(width / 56)); ; parts--) {
    const found = ticksOver(extent, parts, axis, widens);
    if (parts === 2 || found.ticks.length * widthOf(found.labels) <= width) return found;
  }
}

function scaleOf({ title }: Axis, domain: Extent, { ticks, labels }: Ticks): Plot.ScaleOptions {
  const tickFormat = (tick: number) => labels[ticks.indexOf(tick)];
  return { type: 'linear', domain, ticks, tickFormat, label: title, labelArrow: 'none', tickSize: 0, tickPadding: 8 };
}

export function scaleAcross(axis: Axis, values: number[], width: number, { widens = false } = {}): Plot.ScaleOptions {
  const extent = spread(extentOf(values), axis);
  const found = ticksAcross(extent, width, axis, widens);
  return scaleOf(axis, extentOf([...extent, ...found.ticks]), found);
}

export function scaleUp(axis: Axis, values: number[], height: number): { y: Plot.ScaleOptions; marginLeft: number } {
  const extent = spread(extentOf(values), axis);
  const found = ticksOver(extent, Math.max(3, height / 36), axis, true);
  const y = { ...scaleOf(axis, extentOf([...extent, ...found.ticks]), found), grid: true };
  return { y, marginLeft: Math.max(32, widthOf(found.labels) + 4) };
}

/** Labels stand at 0, 1, 2 and so on. Only each `every`th is written. */
export function labelScale({ title, labels = [] }: Axis, every = 1): Plot.ScaleOptions {
  const ticks = labels.map((_, place) => place).filter((place) => place % every === 0);
  return scaleOf({ title }, [-0.5, labels.length - 0.5], { ticks, labels: ticks.map((place) => labels[place]) });
}

/** The browser mixes the colours, so they follow the theme. */
function alongRamp(share: number): string {
  const place = share * (RAMP.length - 1);
  const below = Math.min(Math.floor(place), RAMP.length - 2);
  return `color-mix(in oklab, ${RAMP[below]}, ${RAMP[below + 1]} ${percent(place - below)})`;
}

type ColorScale = Plot.ScaleOptions & Pick<Plot.LegendOptions, 'width' | 'marginLeft'>;

export function colorScale(axis: Axis, values: number[], width: number): ColorScale {
  const { title: label, labels } = axis;
  if (labels) {
    const tickFormat = (place: number) => labels[place];
    return { type: 'categorical', domain: [...labels.keys()], range: SERIES, legend: true, label, tickFormat };
  }
  const legendWidth = Math.min(width, 440);
  const found = ticksAcross(spread(extentOf(values), axis), legendWidth + 120, axis, true);
  // The outermost ticks would bound colours that no value has.
  const thresholds = found.ticks.length > 2 ? found.ticks.slice(1, -1) : found.ticks.slice(-1);
  return {
    type: 'threshold',
    domain: thresholds,
    range: Array.from({ length: thresholds.length + 1 }, (_, index) => alongRamp(index / thresholds.length)),
    tickFormat: (tick: number) => found.labels[found.ticks.indexOf(tick)],
    legend: true,
    label,
    width: Math.min(legendWidth, Math.max(240, found.ticks.length * widthOf(found.labels))),
    marginLeft: 1,
  };
}
