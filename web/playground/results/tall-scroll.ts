// Scrolling through more pixels than a browser lets an element have.

import { clamp } from '../parts/dragging.js';

/** Firefox stops at 17 million, and positions lose their precision before that. */
export const TALLEST = 8_000_000;
/** A longer move comes from the scroll bar, a shorter one from a wheel or a finger. */
const JUMP = 2500;

export interface Scroll {
  /** The element's own `scrollTop`. */
  top: number;
  /** What must be added to that to give the place in the content. */
  shift: number;
}

export interface Extent {
  /** The greatest `scrollTop`. */
  range: number;
  /** How much taller the content is than the element. */
  excess: number;
}

/** A jump lands in proportion. A small move goes pixel for pixel, unless it must hurry to meet an end. */
export function scrolledTo(top: number, before: Scroll, { range, excess }: Extent): Scroll {
  if (excess === 0) return { top, shift: 0 };
  const rate = excess / range;
  const shift = Math.abs(top - before.top) > JUMP ? top * rate : before.shift;
  const bounded = clamp(shift, excess - 2 * rate * (range - top), 2 * rate * top);
  return { top, shift: Math.round(clamp(bounded, 0, excess)) };
}

/** The state that has this place in the content at the top. */
export function scrollFor(place: number, { range, excess }: Extent): Scroll {
  const top = excess === 0 ? place : Math.round((place * range) / (range + excess));
  return { top, shift: place - top };
}
