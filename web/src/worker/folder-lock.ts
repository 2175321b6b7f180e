// One process at a time has a database's folder. Node has no file locks, so each leaves a claim that names it.

import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';

const CLAIM = /^lock-(\d+)-/;
/** `ps` gives whole seconds. */
const START_SLACK_MS = 1000;

const codeOf = (thrown: unknown) => (thrown as NodeJS.ErrnoException).code;

/** Linux tells which files a process has open, or at least who owns it. */
function hasOpen(pid: number, folder: string, claim: string): boolean {
  const [descriptors, paths] = [`/proc/${pid}/fd`, [fs.realpathSync(folder), fs.realpathSync(claim)]];
  const isOurs = (descriptor: string) => {
    try {
      return paths.includes(fs.readlinkSync(join(descriptors, descriptor)));
    } catch (thrown) {
      if (codeOf(thrown) === 'ENOENT') return false;
      throw thrown;
    }
  };
  try {
    return fs.readdirSync(descriptors).some(isOurs);
  } catch {
    const owner = /^Uid:\s+\d+\s+(\d+)/m.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1];
    return Number(owner) === fs.statSync(claim).uid;
  }
}

function startedAt(pid: number): number {
  if (pid === process.pid) return Date.now() - process.uptime() * 1000;
  const options = { encoding: 'utf8', env: { ...process.env, LC_ALL: 'C', TZ: 'UTC' }, stdio: 'pipe' } as const;
  const command = `(Get-Process -Id ${pid}).StartTime.ToUniversalTime().ToString('o')`;
  return process.platform === 'win32'
    ? Date.parse(execFileSync('powershell', ['-NoProfile', '-Command', command], options).trim())
    : Date.parse(`${execFileSync('ps', ['-o', 'lstart=', '-p', String(pid)], options).trim()} UTC`);
}

/** The id alone says little: after a restart another process may have it. In doubt, the claim stands. */
function isHeld(pid: number, folder: string, claim: string): boolean {
  try {
    process.kill(pid, 0);
  } catch (thrown) {
    if (codeOf(thrown) !== 'EPERM') return false;
  }
  try {
    if (process.platform === 'linux') return hasOpen(pid, folder, claim);
    return !(startedAt(pid) > fs.statSync(claim).mtimeMs + START_SLACK_MS);
  } catch {
    return fs.existsSync(claim);
  }
}

/** Each opener leaves its claim before it looks for others, so two cannot both find none. Gives what releases it. */
export function lock(folder: string): () => void {
  const own = join(folder, `lock-${process.pid}-${Date.now()}-${randomUUID()}`);
  const descriptor = fs.openSync(own, 'wx');
  function release(): void {
    fs.closeSync(descriptor);
    fs.rmSync(own, { force: true });
  }
  for (const name of fs.readdirSync(folder)) {
    const [claim, pid] = [join(folder, name), Number(CLAIM.exec(name)?.[1])];
    if (!pid || claim === own) continue;
    if (isHeld(pid, folder, claim)) {
      release();
      throw new Error(`it is open in process ${pid}. Close it there first`);
    }
    fs.rmSync(claim, { force: true });
  }
  return release;
}
