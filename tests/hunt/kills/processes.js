// Kills Node processes that have a database open.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

import { open } from 'headrace';

import { Random } from '../random.js';
import { KILLS_PER_ROUND, MIGRATION_KILLS, OLD_FORMAT, PROBE, Tally } from './tally.js';
import { check, checkMigrated } from './workload.js';

const VICTIM = fileURLToPath(new URL('victim.js', import.meta.url));
const LONGEST_WORK_MS = 400;

/** Kills it `delayMs` after it has reached a phase. Gives the phase that it was in, and how long it took to open. */
async function runAndKill(plan, aim, delayMs, tally) {
  const child = spawn(process.execPath, [VICTIM, JSON.stringify(plan)], { stdio: ['ignore', 'pipe', 'inherit'] });
  const [exit, reached] = [once(child, 'exit'), {}];
  let phase, timer;
  for await (const line of createInterface(child.stdout)) {
    const event = JSON.parse(line);
    tally.record(event);
    if (!event.phase) continue;
    phase = event.phase;
    reached[phase] ??= performance.now();
    if (phase === aim) timer ??= setTimeout(() => child.kill('SIGKILL'), delayMs);
  }
  clearTimeout(timer);
  const [code, signal] = await exit;
  if (signal !== 'SIGKILL') tally.record({ fault: `A process ended by itself, with ${signal ?? code}` });
  return { phase, openingMs: reached.write - reached.open };
}

export async function killProcesses({ kills, seed }) {
  const [random, tally] = [new Random(seed), new Tally()];
  let openingMs = 200;
  for (let left = kills; left > 0 && tally.faults.length === 0; left -= KILLS_PER_ROUND) {
    const persist = mkdtempSync(join(tmpdir(), 'headrace-kills-'));
    for (const name of ['log-a', 'log-b']) cpSync(join(OLD_FORMAT, name), join(persist, name));
    let isMigrated = false;
    for (let kill = 0; kill < Math.min(left, KILLS_PER_ROUND); kill++) {
      const plan = { ...tally.plan(random), persist, threads: 1 + random.below(3) };
      const isEarly = kill < MIGRATION_KILLS || random.chance(10);
      const aim = isEarly ? 'open' : plan.spills ? 'spill' : 'write';
      const ended = await runAndKill(plan, aim, random.below(isEarly ? openingMs : LONGEST_WORK_MS), tally);
      openingMs = ended.openingMs || openingMs;
      isMigrated ||= ended.phase !== 'open';
      tally.count(`kills in ${isMigrated ? ended.phase : 'migration'}`);
    }
    const db = await open({ persist, threads: 1 });
    tally.faults.push(...(await check(db, tally.takeOutcomes())), ...(await checkMigrated(db, PROBE)));
    await db.close();
    if (tally.faults.length === 0) rmSync(persist, { recursive: true });
    else tally.faults.push(`The database is in ${persist}`);
  }
  return tally;
}
