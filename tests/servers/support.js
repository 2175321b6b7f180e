// Servers on loopback for the tests. Each gives its `url` and a `stop`.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';

import { ensureChdb, ensureClickHouse } from '../../web/scripts/peers.js';

export const READER = { username: 'reader', password: 'open sesame é' };

/** Waits until `check` gives something. The test's own time limit bounds it. */
export async function until(check) {
  while (!(await check())) await setTimeout(50);
}

/** Calls `answer(response, { sql, fields, headers })` for each request. */
export async function startMock(answer) {
  const server = createServer(async (request, response) => {
    const fields = new URL(request.url, 'http://mock').searchParams;
    const sql = await text(request).catch(() => undefined);
    if (sql !== undefined) answer(response, { sql, fields, headers: request.headers });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stop = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, stop };
}

const user = (name, password) => `
  <${name}>
    <password>${password}</password><networks><ip>127.0.0.1</ip></networks>
    <profile>default</profile><quota>default</quota>
  </${name}>`;

const configuration = (folder, port) => `
<yandex>
  <listen_host>127.0.0.1</listen_host><http_port>${port}</http_port>
  <path>${folder}/</path><timezone>UTC</timezone><mark_cache_size>100000000</mark_cache_size>
  <logger><level>error</level><log>${folder}/log</log></logger>
  <users_config>config.xml</users_config>
  <profiles><default><add_http_cors_header>1</add_http_cors_header></default></profiles>
  <quotas><default/></quotas>
  <users>${user('default', '')}${user(READER.username, READER.password)}</users>
</yandex>`;

/** A real server. Debian's is version 18, which has no parameters and few of the newer types. */
export async function startClickHouse() {
  const folder = mkdtempSync(path.join(tmpdir(), 'headrace-clickhouse-'));
  const { url, stop: freePort } = await startMock();
  await freePort();
  writeFileSync(`${folder}/config.xml`, configuration(folder, new URL(url).port));
  const child = spawn(ensureClickHouse(), [`--config-file=${folder}/config.xml`], { cwd: folder, stdio: 'ignore' });
  const [closed, kill] = [once(child, 'close'), () => child.kill('SIGKILL')];
  // The runner ends a file that takes too long with SIGTERM, and the server must not outlive it.
  process.once('exit', kill).once('SIGTERM', () => process.exit(1));
  await until(() => {
    if (child.exitCode !== null || child.signalCode) throw new Error(`clickhouse-server has ended: see ${folder}/log`);
    return fetch(`${url}/ping`).then(
      (response) => response.text(),
      () => false,
    );
  });
  async function stop() {
    kill();
    await closed;
    rmSync(folder, { recursive: true });
  }
  return { url, stop };
}

export async function startChdb() {
  const { python, env } = ensureChdb();
  const options = { env: { ...process.env, ...env, TZ: 'UTC' }, stdio: ['pipe', 'pipe', 'inherit'] };
  const child = spawn(python, [path.join(import.meta.dirname, 'chdb_front.py')], options);
  const closed = once(child, 'close');
  const [port] = await Promise.race([once(child.stdout, 'data'), closed.then(() => [])]);
  if (!port) throw new Error('chdb did not start');
  return { url: `http://127.0.0.1:${Number(port)}`, stop: () => (child.stdin.end(), closed) };
}
