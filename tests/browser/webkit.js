// Drives WebKitGTK through WebDriver, with as much of Playwright's page as the tests in every browser use.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { ensureWebKit } from '../../web/scripts/peers.js';
import { serve } from '../../web/scripts/server.js';

/** Shared memory is off by default. OPFS can be turned on too, but under a driver it then refuses every page. */
const ENVIRONMENT = { JSC_useSharedArrayBuffer: '1', WEBKIT_DISABLE_COMPOSITING_MODE: '1', NO_AT_BRIDGE: '1' };

/** JSON with bigints, Dates and undefined. It runs in the page too. */
function codec() {
  function mark(key, value) {
    if (this[key] instanceof Date) return { $date: this[key].getTime() };
    return typeof value === 'bigint' ? { $bigint: String(value) } : value;
  }
  const revive = (_, value) =>
    value?.$date !== undefined ? new Date(value.$date) : value?.$bigint ? BigInt(value.$bigint) : value;
  return { write: (value) => JSON.stringify({ value }, mark), read: (text) => JSON.parse(text, revive).value };
}

async function freePort() {
  const { url, close } = await serve({});
  close();
  return new URL(url).port;
}

function pageOf(command, window) {
  let isClosed = false;
  const inWindow = (...args) => command('POST', '/window', { handle: window }).then(() => command(...args));
  async function run(task, argument, { on, keeps }) {
    const script = `
      const [text, on, keeps, done] = arguments;
      const { read, write } = (${codec})();
      const kept = (globalThis.keptByTests ??= []);
      Promise.resolve()
        .then(() => (${task})(...(on === null ? [] : [kept[on]]), read(text)))
        .then((value) => write(keeps ? kept.push(value) - 1 : value))
        .then((text) => done({ text }), (thrown) => done({ problem: String(thrown) }));`;
    const { text, problem } = await inWindow('POST', '/execute/async', {
      script,
      args: [codec().write(argument), on ?? null, !!keeps],
    });
    if (problem !== undefined) throw new Error(problem);
    return codec().read(text);
  }
  return {
    goto: (url) => inWindow('POST', '/url', { url }),
    evaluate: (task, argument) => run(task, argument, {}),
    async evaluateHandle(task, argument) {
      const on = await run(task, argument, { keeps: true });
      return { evaluate: (task, argument) => run(task, argument, { on }) };
    },
    isClosed: () => isClosed,
    close: () => ((isClosed = true), inWindow('DELETE', '/window')),
  };
}

export async function launchWebKit() {
  const [{ driver, xvfb, browser }, port] = [ensureWebKit(), await freePort()];
  const options = { env: { ...process.env, ...ENVIRONMENT }, stdio: 'ignore', detached: true };
  const child = spawn(xvfb, ['--auto-servernum', driver, '--host=127.0.0.1', `--port=${port}`], options);
  const closed = once(child, 'close');
  async function send(method, path, body) {
    const response = await fetch(`http://127.0.0.1:${port}${path}`, { method, body: body && JSON.stringify(body) });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${value.error}: ${value.message}`);
    return value;
  }
  while (!(await send('GET', '/status').catch(() => undefined))) await setTimeout(100);
  const capabilities = {
    'webkitgtk:browserOptions': { binary: browser, args: ['--automation'] },
    timeouts: { script: 120_000 },
  };
  const { sessionId } = await send('POST', '/session', { capabilities: { alwaysMatch: capabilities } });
  const command = (method, path, body) => send(method, `/session/${sessionId}${path}`, body);
  const first = await command('GET', '/window');
  return {
    async newPage() {
      await command('POST', '/window', { handle: first });
      return pageOf(command, (await command('POST', '/window/new', { type: 'window' })).handle);
    },
    async close() {
      await command('DELETE', '').catch(() => {});
      // The group has the X server and the driver.
      process.kill(-child.pid, 'SIGTERM');
      await closed;
    },
  };
}
