// A persistent database in a folder, in Node.

import * as fs from 'node:fs';
import { join } from 'node:path';

import { type Store, STORE_FILES } from './store.js';

const LOCK = /^lock-(\d+)-(\d+)-/;
/** The same in every thread of this process, to within this. */
const START_SLACK_MS = 500;
const startedAt = () => Math.round(Number(process.hrtime.bigint() / 1_000_000n) - process.uptime() * 1000);

/** A restarted container gives its process the id that the last one had, so the time of the start counts too. */
function isRunning(pid: number, start: number): boolean {
  if (pid === process.pid) return Math.abs(start - startedAt()) < START_SLACK_MS;
  try {
    return process.kill(pid, 0);
  } catch (thrown) {
    return (thrown as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** Each opener leaves its claim before it looks for others, so two cannot both find none. */
function lock(folder: string): () => void {
  const own = `lock-${process.pid}-${Math.abs(startedAt())}-${crypto.randomUUID()}`;
  const remove = (name: string) => fs.rmSync(join(folder, name), { force: true });
  fs.writeFileSync(join(folder, own), '');
  for (const name of fs.readdirSync(folder)) {
    const [, pid, start] = LOCK.exec(name) ?? [];
    if (!pid || name === own) continue;
    const isHeld = isRunning(Number(pid), Number(start));
    remove(isHeld ? own : name);
    if (isHeld) throw new Error(`it is open in process ${pid}. Close it there first`);
  }
  return () => remove(own);
}

export function openFolderStore(folder: string): Store {
  fs.mkdirSync(folder, { recursive: true });
  const [release, descriptors] = [lock(folder), new Array<number>()];
  function close(): void {
    for (const descriptor of descriptors) fs.closeSync(descriptor);
    release();
  }
  try {
    const { O_CREAT, O_RDWR } = fs.constants;
    for (const file of STORE_FILES) descriptors.push(fs.openSync(join(folder, file), O_RDWR | O_CREAT));
    // The names of new files last only once their folder is flushed, which Windows neither needs nor allows.
    if (process.platform !== 'win32') fs.fsyncSync(descriptors[descriptors.push(fs.openSync(folder, 'r')) - 1]);
  } catch (thrown) {
    close();
    throw thrown;
  }
  return { files: descriptors.slice(0, STORE_FILES.length), close };
}
