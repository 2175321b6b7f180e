// Loads and exports under way, and messages about how things ended.

import { type Signal, signal } from '@preact/signals';

import { asError } from '../format.js';

const NOTICE_MS = 4000;

export interface Task {
  title: string;
  /** `share` is from 0 to 1, if the end is known. */
  progress: Signal<{ share?: number; detail?: string }>;
  stop: AbortController;
  /** It brings the visitor's data in, so leaving the page would lose something. */
  isImport: boolean;
}

export interface Notice {
  title: string;
  /** An error's message. Such a notice stays until it is dismissed. */
  problem?: string;
  /** So does one with details. */
  details?: string;
}

export const tasks = signal<Task[]>([]);
export const notices = signal<Notice[]>([]);

export function dismiss(notice: Notice): void {
  notices.value = notices.value.filter((other) => other !== notice);
}

export function notify(title: string, thrown?: unknown): void {
  const notice = { title, problem: thrown === undefined ? undefined : asError(thrown).message };
  notices.value = [...notices.value.filter((other) => other.title !== title), notice];
  if (notice.problem === undefined) setTimeout(() => dismiss(notice), NOTICE_MS);
}

export function notifyInDetail(title: string, details: string): void {
  notices.value = [...notices.value.filter((other) => other.title !== title), { title, details }];
}

/** Shows the work's progress, and its error if it fails. Gives `undefined` then, and if it is cancelled. */
export async function runTask<T>(
  title: string,
  work: (task: Task) => Promise<T>,
  { isImport = false } = {},
): Promise<T | undefined> {
  const task: Task = { title, progress: signal({}), stop: new AbortController(), isImport };
  tasks.value = [...tasks.value, task];
  try {
    return await work(task);
  } catch (thrown) {
    if (!task.stop.signal.aborted) notify(`${title} failed`, thrown);
    return undefined;
  } finally {
    tasks.value = tasks.value.filter((other) => other !== task);
  }
}
