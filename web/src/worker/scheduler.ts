// Gives a session's calls their turns, one time slice to a task, so that messages get in between.

import type { Job } from 'headrace-bindings';

import type { Progress } from '../protocol.js';
import { now, type Post, type Scope } from './scope.js';

const PROGRESS_INTERVAL_MS = 50;
/** Calls that end at once, such as inserts that an earlier one has made, share a task for this long. */
const SHARED_TURN_MS = 2;
/** A longer timer would fire at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

interface Entry {
  job: Job;
  /** A stream whose last block has not been taken. */
  isPaused: boolean;
  nextProgressAt: number;
  /** Wakes a call that is still waiting for a file when its `max_execution_time` is over. */
  timer?: ReturnType<typeof setTimeout>;
  /** For a load from streams, whose bytes count as they arrive, even before there are enough to parse. */
  arrivedBytes?: () => number;
  progressTimer?: ReturnType<typeof setInterval>;
}

const withArrived = (progress: Progress, { arrivedBytes }: Entry): Progress => ({
  ...progress,
  bytesRead: Math.max(progress.bytesRead, arrivedBytes?.() ?? 0),
});

export class Scheduler {
  readonly #entries = new Map<number, Entry>();
  /** In the order of their turns. */
  readonly #woken = new Set<number>();
  #isTurnQueued = false;

  /** `guard` runs a task that enters the engine. */
  constructor(
    private readonly scope: Scope,
    private readonly post: Post,
    private readonly guard: (task: () => void) => void,
  ) {}

  /** The first slice runs at once, so a short call costs one message each way. */
  add(id: number, job: Job, wantsProgress: boolean, arrivedBytes?: () => number): void {
    const nextProgressAt = wantsProgress ? performance.now() + PROGRESS_INTERVAL_MS : Infinity;
    const entry: Entry = { job, isPaused: false, nextProgressAt, arrivedBytes };
    if (wantsProgress && arrivedBytes) {
      entry.progressTimer = setInterval(() => this.guard(() => this.#reportProgress(id, entry)), PROGRESS_INTERVAL_MS);
    }
    this.#entries.set(id, entry);
    this.#poll(id);
  }

  resume(id: number): void {
    const entry = this.#entries.get(id);
    if (entry) entry.isPaused = false;
    this.wake(id);
  }

  cancel(id: number): void {
    const entry = this.#entries.get(id);
    this.#entries.delete(id);
    this.#woken.delete(id);
    clearTimeout(entry?.timer);
    clearInterval(entry?.progressTimer);
    entry?.job.free();
  }

  cancelAll(): void {
    for (const id of this.#entries.keys()) this.cancel(id);
  }

  wake(id: number): void {
    if (this.#entries.has(id)) this.#woken.add(id);
    this.#queueTurn();
  }

  #queueTurn(): void {
    if (this.#isTurnQueued || this.#woken.size === 0) return;
    this.#isTurnQueued = true;
    this.scope.defer(() => {
      this.#isTurnQueued = false;
      this.guard(() => this.#takeTurn());
    });
  }

  #takeTurn(): void {
    const until = performance.now() + SHARED_TURN_MS;
    for (const id of this.#woken) {
      this.#woken.delete(id);
      this.guard(() => this.#poll(id));
      if (this.#entries.has(id) || performance.now() > until) break;
    }
    this.#queueTurn();
  }

  #poll(id: number): void {
    const entry = this.#entries.get(id);
    if (!entry || entry.isPaused) return;
    const reply = entry.job.poll();
    if (!reply) {
      this.#wakeAtTimeLimit(id, entry);
      return this.#reportProgress(id, entry);
    }
    const isOutput = reply.kind === 'output';
    if (isOutput) reply.progress = withArrived(reply.progress, entry);
    this.post({ ...reply, id }, isOutput ? reply.buffers.map((bytes) => bytes.buffer) : []);
    if (isOutput && !reply.isDone) entry.isPaused = true;
    else this.cancel(id);
  }

  #wakeAtTimeLimit(id: number, entry: Entry): void {
    const limit = entry.job.timeLimit();
    if (limit === undefined) return;
    clearTimeout(entry.timer);
    entry.timer = setTimeout(() => this.wake(id), Math.min(limit - now() + 1, LONGEST_TIMER_MS));
  }

  #reportProgress(id: number, entry: Entry): void {
    if (performance.now() < entry.nextProgressAt) return;
    entry.nextProgressAt = performance.now() + PROGRESS_INTERVAL_MS;
    this.post({ kind: 'progress', id, progress: withArrived(entry.job.progress(), entry) });
  }
}
