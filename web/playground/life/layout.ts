// Where a pipeline's processors, steps and connections go. Dagre places them.

import { Graph, layout } from '@dagrejs/dagre';
import type { Trace } from 'headrace';

import type { Size } from '../parts/hooks.js';

export interface Box extends Size {
  left: number;
  top: number;
}

interface Point {
  x: number;
  y: number;
}

export interface Layout extends Size {
  processors: Box[];
  /** A step that added no processor has none. */
  steps: (Box | undefined)[];
  edges: { path: string; middle: Point }[];
}

const [CHARACTER, LEAST_WIDTH, LINE, PADDING] = [7.1, 132, 15, 10];
/** Between a step's outline and its processors. The top holds its name. */
const [STEP_MARGIN, STEP_TITLE] = [8, 26];
const MARGIN = 12;
/** Up to so many processors, there is room for long connections, on which chunks are easier to follow. */
const SMALL_GRAPH = 4;

/** A long name is broken between the words that leave the two lines most even. */
export function nameLines(name: string): string[] {
  const offCentre = (place: number) => Math.abs(place - name.length / 2);
  const places = Array.from(name.matchAll(/(?!^)[A-Z]/g), (match) => match.index);
  const [place] = places.sort((a, b) => offCentre(a) - offCentre(b));
  return name.length <= 15 || !place ? [name] : [name.slice(0, place), name.slice(place)];
}

function widthOf(name: string): number {
  return Math.max(LEAST_WIDTH, ...nameLines(name).map((line) => Math.ceil(line.length * CHARACTER) + 2 * PADDING));
}

function around(boxes: Box[]): Box {
  const [left, top] = [Math.min(...boxes.map((box) => box.left)), Math.min(...boxes.map((box) => box.top))];
  const right = Math.max(...boxes.map((box) => box.left + box.width));
  const bottom = Math.max(...boxes.map((box) => box.top + box.height));
  return { left, top, width: right - left, height: bottom - top };
}

function withTitle({ left, top, width, height }: Box): Box {
  return {
    left: left - STEP_MARGIN,
    top: top - STEP_TITLE,
    width: width + 2 * STEP_MARGIN,
    height: height + STEP_TITLE + STEP_MARGIN,
  };
}

function curve(points: Point[], isAcross: boolean): string {
  const segment = (to: Point, index: number) => {
    const from = points[index];
    const [x, y] = [(from.x + to.x) / 2, (from.y + to.y) / 2];
    return `C${isAcross ? [x, from.y, x, to.y].join() : [from.x, y, to.x, y].join()},${to.x},${to.y}`;
  };
  return `M${points[0].x},${points[0].y}${points.slice(1).map(segment).join('')}`;
}

/** Rows flow from left to right, or else from top to bottom. */
export function layOut(trace: Trace, isAcross: boolean): Layout {
  const graph = new Graph({ compound: true, multigraph: true });
  const height = Math.max(...trace.processors.map(({ name }) => nameLines(name).length)) * LINE + 36;
  const ranksep = trace.processors.length <= SMALL_GRAPH ? 44 : 19;
  graph.setGraph(
    isAcross ? { rankdir: 'LR', ranksep, nodesep: 12, edgesep: 18 } : { ranksep: 23, nodesep: 12, edgesep: 8 },
  );
  trace.processors.forEach(({ name, step }, id) => {
    graph.setNode(`p${id}`, { width: widthOf(name), height });
    if (step !== undefined) graph.setNode(`s${step}`, {}).setParent(`p${id}`, `s${step}`);
  });
  trace.edges.forEach(({ from, to }, id) => graph.setEdge(`p${from}`, `p${to}`, {}, `e${id}`));
  layout(graph);

  const centres = trace.processors.map((_, id) => graph.node(`p${id}`) as Point & Size);
  const processors = centres.map(({ x, y, width, height }) => ({
    left: x - width / 2,
    top: y - height / 2,
    width,
    height,
  }));
  const steps = trace.steps.map((_, step) => {
    const own = processors.filter((_, id) => trace.processors[id].step === step);
    return own.length > 0 ? withTitle(around(own)) : undefined;
  });
  const [along, aside] = isAcross ? (['x', 'y'] as const) : (['y', 'x'] as const);
  const ranks = new Set(centres.map((centre) => Math.round(centre[along])));

  /** A processor's ports are spread over its side, in the order of the neighbours that they lead to. */
  function port(id: number, end: 'from' | 'to'): Point {
    const [edge, far] = [trace.edges[id], end === 'from' ? 'to' : 'from'] as const;
    const siblings = trace.edges.filter((other) => other[end] === edge[end]);
    siblings.sort((a, b) => centres[a[far]][aside] - centres[b[far]][aside]);
    const { x, y, width, height } = centres[edge[end]];
    const [side, offset] = [end === 'from' ? 0.5 : -0.5, (siblings.indexOf(edge) + 1) / (siblings.length + 1) - 0.5];
    return isAcross ? { x: x + side * width, y: y + offset * height } : { x: x + offset * width, y: y + side * height };
  }

  const routes = trace.edges.map(({ from, to }, id) => {
    // Dagre's points matter only where an edge must get past other processors.
    const { points } = graph.edge(`p${from}`, `p${to}`, `e${id}`) as { points: Point[] };
    const passes = points.slice(1, -1).filter((point) => ranks.has(Math.round(point[along])));
    const reach = (sign: number) => (isAcross ? { x: (sign * LEAST_WIDTH) / 2, y: 0 } : { x: 0, y: sign * 2 * LINE });
    const straights = passes.flatMap(({ x, y }) =>
      [reach(-1), reach(1)].map((step) => ({ x: x + step.x, y: y + step.y })),
    );
    return [port(id, 'from'), ...straights, port(id, 'to')];
  });

  const dots = routes.flat().map(({ x, y }) => ({ left: x, top: y, width: 0, height: 0 }));
  const whole = around([...processors, ...steps.filter((box) => box !== undefined), ...dots]);
  const [dx, dy] = [MARGIN - whole.left, MARGIN - whole.top];
  const moved = (box: Box) => ({ ...box, left: box.left + dx, top: box.top + dy });
  return {
    width: whole.width + 2 * MARGIN,
    height: whole.height + 2 * MARGIN,
    processors: processors.map(moved),
    steps: steps.map((box) => box && moved(box)),
    edges: routes.map((route) => {
      const points = route.map(({ x, y }) => ({ x: x + dx, y: y + dy }));
      const [a, b] = points.slice(points.length / 2 - 1);
      return { path: curve(points, isAcross), middle: { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 } };
    }),
  };
}
