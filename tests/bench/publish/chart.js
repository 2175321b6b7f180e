// The benchmark's results as an SVG chart: a row for each run, with a dot for each query on a logarithmic axis.

import { goodQueries, means, ratio, threadsLabel } from '../figures.js';

const [WIDTH, LEFT, RIGHT, TOP, ROW, BOTTOM] = [860, 226, 780, 76, 50, 54];
const TICKS = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000];

// The chart brings its own background, since a page's theme need not be the system's.
const STYLE = `
svg { --paper: #fff; --ink: #1f2328; --grid: #d8dee4; --win: #0969da; --loss: #bc4c00; font: 14px system-ui, sans-serif }
@media (prefers-color-scheme: dark) {
  svg { --paper: #0d1117; --ink: #e6edf3; --grid: #30363d; --win: #58a6ff; --loss: #f0883e }
}
rect { fill: var(--paper) } text { fill: var(--ink) } line { stroke: var(--grid) }
circle { fill: var(--win); fill-opacity: 0.7 } circle.loss { fill: var(--loss) }
line.par { stroke: var(--ink); stroke-dasharray: 4 3 } line.mean { stroke: var(--ink); stroke-width: 3 }
.strong { font-weight: 600 }`;

const escaped = (words) => words.replaceAll('&', '&amp;').replaceAll('<', '&lt;');

const text = (x, y, anchor, words, kind = '') =>
  `<text x="${x}" y="${y}" text-anchor="${anchor}" class="${kind}">${escaped(words)}</text>`;

const upright = (x, top, bottom, kind = '') => `<line x1="${x}" x2="${x}" y1="${top}" y2="${bottom}" class="${kind}"/>`;

export function ratioChart(suites) {
  const rows = suites.flatMap(({ name, runs }) =>
    runs.map((run) => ({
      label: `${name}, ${threadsLabel(run.threads)}`,
      mean: means(run).ratio,
      ratios: goodQueries(run).map(({ ms, peerMs }) => ratio(ms, peerMs)),
    })),
  );
  const all = rows.flatMap(({ ratios }) => ratios);
  const low = TICKS.findLast((tick) => tick <= Math.min(0.5, ...all)) ?? Math.min(...all);
  const high = TICKS.find((tick) => tick >= Math.max(2, ...all)) ?? Math.max(...all);
  const x = (value) => Math.round(LEFT + ((RIGHT - LEFT) * Math.log(value / low)) / Math.log(high / low));
  const bottom = TOP + ROW * rows.length;
  const axis = TICKS.filter((tick) => low <= tick && tick <= high).flatMap((tick) => [
    upright(x(tick), TOP, bottom, tick === 1 ? 'par' : ''),
    text(x(tick), bottom + 18, 'middle', `${tick}×`),
  ]);
  const marks = rows.flatMap(({ label, mean, ratios }, row) => {
    const y = TOP + ROW * (row + 0.5);
    // Neighbours on the axis take turns among five heights, so that none hides another.
    const dot = (value, at) =>
      `<circle cx="${x(value)}" cy="${y + 6 * (((2 * at + 2) % 5) - 2)}" r="4" class="${value > 1 ? 'loss' : ''}"/>`;
    return [
      text(LEFT - 12, y + 5, 'end', label),
      ...ratios.toSorted((a, b) => a - b).map(dot),
      upright(x(mean), y - 19, y + 19, 'mean'),
      text(WIDTH - 16, y + 5, 'end', `${mean.toFixed(2)}×`, 'strong'),
    ];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${bottom + BOTTOM}" width="${WIDTH}" role="img">`,
    `<style>${STYLE}</style>`,
    '<rect width="100%" height="100%" rx="6"/>',
    text(16, 28, 'start', "Headrace's query time as a ratio to duckdb-wasm's", 'strong'),
    text(16, 50, 'start', 'A dot is a query, and a bar is the geometric mean.'),
    text(WIDTH - 16, TOP - 4, 'end', 'Mean'),
    ...axis,
    ...marks,
    text(x(1) - 10, bottom + 42, 'end', '← Headrace is faster'),
    text(x(1) + 10, bottom + 42, 'start', 'slower →'),
    '</svg>\n',
  ].join('\n');
}
