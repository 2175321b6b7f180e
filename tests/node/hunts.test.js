// A short, seeded run of the hunts in tests/hunt.

import assert from 'node:assert/strict';
import { it } from 'node:test';

import { open } from 'headrace';

import { STATEMENTS, sweep } from '../hunt/allocations/sweep.js';
import { bugIn, extremeCalls } from '../hunt/functions/extremes.js';
import { killProcesses } from '../hunt/kills/processes.js';
import { huntQueries } from '../hunt/queries/hunt.js';
import { huntPlans } from '../hunt/queries/plans/hunt.js';
import { huntStandardQueries } from '../hunt/queries/standard/hunt.js';
import { onBothBuilds } from './support.js';

it('generated queries give one answer under any settings', async () => {
  const faults = [];
  const outcomes = await huntQueries({ seed: 1, count: 1000, onFault: (fault) => faults.push(fault) });
  assert.deepEqual(faults, []);
  assert.ok(outcomes.same > 950, JSON.stringify(outcomes));
});

it('generated standard SQL gets the answer on which PostgreSQL and DuckDB agree', async () => {
  const { outcomes, findings } = await huntStandardQueries({ seed: 1, count: 1000 });
  const faults = findings.filter(({ outcome }) => outcome === 'fault');
  assert.deepEqual(faults, []);
  assert.ok(outcomes.same > 850, JSON.stringify(outcomes));
});

it('generated queries give one answer with any pass of the optimizer off', async () => {
  const { outcomes, findings } = await huntPlans({ seed: 1, count: 200 });
  const faults = findings.filter(({ outcome }) => outcome === 'fault');
  assert.deepEqual(faults, []);
  assert.ok(outcomes.same > 170, JSON.stringify(outcomes));
});

it('no function panics on extreme arguments', async (test) => {
  const [db, calls] = [await open({ threads: 1, memoryLimit: 64 << 20 }), [...extremeCalls()]];
  test.after(() => db.close());
  assert.ok(calls.length > 10_000);
  for (const sql of calls) assert.equal(await bugIn(db, sql), undefined, sql);
});

onBothBuilds('a refused allocation changes no table', (db, threads) => {
  for (const name of STATEMENTS.keys()) {
    it(name, async () => assert.ok((await sweep(db, name, threads === 1 ? 7 : 11)) > 0));
  }
});

it('killed processes lose no acknowledged write, and apply none twice', async () => {
  const { faults, counts } = await killProcesses({ kills: 10, seed: 1 });
  assert.deepEqual(faults, []);
  assert.ok(counts['writes applied'] > 0, JSON.stringify(counts));
});
