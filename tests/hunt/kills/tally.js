// What the killed databases have reported, and the files that they start from.

import { readFileSync } from 'node:fs';

import { inRoot } from '../../../web/scripts/shell.js';

export const OLD_FORMAT = inRoot('tests/saved/version-1');
export const PROBE = {
  sql: readFileSync(inRoot('tests/saved/probe.sql'), 'utf8'),
  answer: readFileSync(inRoot('tests/saved/probe.tsv'), 'utf8'),
};

/** Each database is killed so many times, and is then checked. */
export const KILLS_PER_ROUND = 10;
/** The first kills of a round aim at the move from format 1. */
export const MIGRATION_KILLS = 2;
const WRITES_PER_WORKER = 100_000;

export class Tally {
  counts = {};
  faults = [];
  #outcomes = [];
  #workers = 0;

  count(what) {
    this.counts[what] = (this.counts[what] ?? 0) + 1;
  }

  /** The plan of one more process or tab. */
  plan(random) {
    const firstWrite = ++this.#workers * WRITES_PER_WORKER + random.below(20);
    return { seed: random.below(1e9), firstWrite, spills: random.chance(25) };
  }

  record({ write, outcome, fault }) {
    if (fault) this.faults.push(fault);
    if (!outcome) return;
    this.#outcomes.push([write, outcome]);
    this.count(`writes ${outcome}`);
  }

  /** Ends a round, and gives its outcomes. */
  takeOutcomes() {
    this.#workers = 0;
    return this.#outcomes.splice(0);
  }
}
