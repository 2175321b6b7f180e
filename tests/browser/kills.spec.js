// A short, seeded run of the hunt that kills tabs.

import { killTabs } from '../hunt/kills/tabs.js';
import { expect, test } from './support.js';

test('killed tabs lose no acknowledged write, and apply none twice', async ({ isolated }) => {
  test.skip(!isolated, 'The hunt serves its own pages');
  test.slow();
  const { faults, counts } = await killTabs({ kills: 10, seed: 1 });
  expect(faults).toEqual([]);
  expect(counts['writes applied']).toBeGreaterThan(0);
});
