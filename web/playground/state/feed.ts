// A live stream for the materialized view's example: the sample flights, inserted again in the order in which they left.

import { signal } from '@preact/signals';

import { database } from './database.js';
import { samplesFor, withSamples } from './samples.js';
import { schemaChanged } from './schema.js';
import { notify } from './tasks.js';

const [FIRST, END] = [Date.UTC(2001, 0, 1, 5), Date.UTC(2001, 6, 1)];
/** So much of the flights' time passes with each insert. */
const STRIDE_MS = 30 * 60_000;
const PAUSE_MS = 150;
const INSERT = `INSERT INTO examples.departures
  SELECT date, origin, delay FROM flights WHERE date >= {from:DateTime} AND date < {to:DateTime}`;

/** How far the replay has come, while it runs. */
export const feedTime = signal<Date | undefined>(undefined);

let current = new AbortController();

export function stopFeed(): void {
  current.abort();
  feedTime.value = undefined;
}

export async function startFeed(): Promise<void> {
  stopFeed();
  const { signal } = (current = new AbortController());
  try {
    const insert = withSamples(INSERT);
    await samplesFor(insert, true);
    for (let time = FIRST; time < END && !signal.aborted; time += STRIDE_MS) {
      const params = { from: new Date(time), to: new Date(time + STRIDE_MS) };
      feedTime.value = params.to;
      await (await database()).exec(insert, { params, signal });
      await schemaChanged();
      await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    }
  } catch (thrown) {
    if (!signal.aborted) notify('The replay of flights has stopped', thrown);
  }
  if (!signal.aborted) stopFeed();
}
