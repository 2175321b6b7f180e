// Closes, crashes, reloads and freezes the tabs of Chromium that share a database.

import { setTimeout as sleep } from 'node:timers/promises';

import { serve } from '../../../web/scripts/server.js';
import { launchFreezable } from '../../browser/freezable.js';
import { mounts } from '../page.js';
import { Random } from '../random.js';
import { KILLS_PER_ROUND, MIGRATION_KILLS, PROBE, Tally } from './tally.js';

const TABS = 3;
const LONGEST_WORK_MS = 400;
const STUCK_MS = 120_000;

class Tab {
  phase;
  /** How many writes it has been answered. */
  answers = 0;

  static async at(context, url, tally) {
    const tab = Object.assign(new Tab(), { page: await context.newPage() });
    tab.page.on('pageerror', (error) => tally.record({ fault: error.message }));
    tab.page.on('console', (message) => {
      if (!message.text().startsWith('{')) return;
      const event = JSON.parse(message.text());
      tally.record(event);
      tab.phase = event.phase ?? tab.phase;
      if (event.outcome) tab.answers++;
    });
    await tab.page.goto(url);
    return tab;
  }

  /** A function of tab.js. */
  run(name, argument) {
    const task = async ([name, argument]) => (await import('/tests/hunt/kills/tab.js'))[name](argument);
    return this.page.evaluate(task, [name, argument]);
  }
}

/** Each gives what brings the tab back, if it can come back. */
const KILLS = {
  close: (tab) => tab.page.close(),
  reload: (tab) => tab.page.reload().then(() => tab.page.close()),
  'db.close': (tab) => tab.run('close').then(() => tab.page.close()),
  async crash(tab) {
    const crashed = new Promise((resolve) => tab.page.once('error', resolve));
    (await tab.page.createCDPSession()).send('Page.crash').catch(() => {});
    await crashed;
    await tab.page.close();
  },
  async freeze(tab) {
    const devtools = await tab.page.createCDPSession();
    await devtools.send('Page.setWebLifecycleState', { state: 'frozen' });
    return () => devtools.send('Page.setWebLifecycleState', { state: 'active' });
  },
};

class Round {
  #tabs = [];

  constructor(newTab, random, tally) {
    Object.assign(this, { newTab, random, tally });
  }

  async #until(what, isMet) {
    for (const end = Date.now() + STUCK_MS; !isMet() && this.tally.faults.length === 0; await sleep(2)) {
      if (Date.now() > end) throw new Error(`The tabs are stuck, waiting for ${what}`);
    }
  }

  async #startTab() {
    const tab = await this.newTab();
    await tab.run('start', { ...this.tally.plan(this.random), threads: 1 + this.random.below(2) });
    return tab;
  }

  /** Waits until each tab has been answered again. */
  #progress(tabs) {
    const before = tabs.map((tab) => tab.answers);
    return this.#until('answers', () => tabs.every((tab, place) => tab.answers > before[place]));
  }

  async killInMigration(openingMs) {
    const tab = await this.#startTab();
    await this.#until('the download', () => tab.phase);
    await sleep(this.random.below(openingMs));
    await KILLS[this.random.pick('close crash')](tab);
    this.tally.count(`kills in ${tab.phase === 'open' ? 'migration' : tab.phase}`);
  }

  /** Without `isSettled`, the last hand-over may still be under way. */
  async killAtWork(isSettled) {
    const [tabs, { random }] = [this.#tabs, this];
    while (tabs.length < (isSettled ? TABS : 2)) tabs.push(await this.#startTab());
    if (isSettled) await this.#progress(tabs.slice(0, 2));
    await sleep(random.below(LONGEST_WORK_MS));
    const leads = await Promise.all(tabs.map((tab) => tab.run('isLeader')));
    const place = random.chance(85) && leads.includes(true) ? leads.indexOf(true) : random.below(tabs.length);
    const how = random.pick(Object.keys(KILLS));
    const phase = !isSettled ? 'hand-over' : tabs.some((tab) => tab.phase === 'spill') ? 'spill' : 'write';
    const [tab] = tabs.splice(place, 1);
    const resume = await KILLS[how](tab);
    this.tally.count(`kills in ${phase}`);
    this.tally.count(`kills by ${how}`);
    if (!resume) return;
    await this.#progress(tabs);
    await resume();
    tabs.push(tab);
  }

  async end() {
    await this.#progress(this.#tabs);
    for (const tab of this.#tabs) await tab.page.close();
  }
}

export async function killTabs({ kills, seed }) {
  const [random, tally] = [new Random(seed), new Tally()];
  const servers = await Promise.all([true, false].map((isolated) => serve(mounts, { isolated })));
  const context = await launchFreezable();
  try {
    for (let done = 0; done < kills && tally.faults.length === 0; done += KILLS_PER_ROUND) {
      const newTab = () => Tab.at(context, servers[(done / KILLS_PER_ROUND) % 2].url, tally);
      const [round, referee] = [new Round(newTab, random, tally), await newTab()];
      await referee.run('copyOldFormat');
      for (let kill = 0; kill < Math.min(kills - done, KILLS_PER_ROUND); kill++) {
        if (kill < MIGRATION_KILLS) await round.killInMigration(2 * LONGEST_WORK_MS);
        else await round.killAtWork(kill === MIGRATION_KILLS || random.chance(70));
      }
      await round.end();
      tally.faults.push(...(await referee.run('checkAndDelete', { outcomes: tally.takeOutcomes(), probe: PROBE })));
      await referee.page.close();
    }
  } finally {
    await context.close();
    for (const server of servers) server.close();
  }
  return tally;
}
