// npm run bench:startup -- [--no-build]: from the start of navigation to the rows of `SELECT 1`, with an empty
// cache, beside duckdb-wasm. Both are served with brotli, over a line of 10 Mbit/s and over loopback.

import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { brotliCompressSync } from 'node:zlib';

import { buildOptions, buildPackage } from '../../web/scripts/package.js';
import { ISOLATION } from '../../web/scripts/server.js';
import { inRoot } from '../../web/scripts/shell.js';
import { cache } from '../../web/scripts/toolchain.js';
import { ENGINE_MOUNTS, startBrowser } from './browser.js';
import { median } from './figures.js';
import { factors, record } from './record.js';

const LOADS = 5;
const BYTES_PER_MS = 10e6 / 8 / 1000;
const PACKET_BYTES = 16_384;
const TYPES = { '.html': 'text/html', '.js': 'text/javascript', '.wasm': 'application/wasm' };

const bodies = new Map();

/** Compressing duckdb-wasm takes minutes, so the results are kept. */
function compressed(file) {
  if (!bodies.has(file)) {
    const plain = readFileSync(file);
    const kept = path.join(cache, 'brotli', createHash('sha256').update(plain).digest('hex'));
    mkdirSync(path.dirname(kept), { recursive: true });
    if (!existsSync(kept)) writeFileSync(kept, brotliCompressSync(plain));
    bodies.set(file, readFileSync(kept));
  }
  return bodies.get(file);
}

let isThrottled = false;
/** All responses share one line. */
let lineFreeAt = 0;

async function answer(request, response) {
  const { pathname } = new URL(request.url, 'http://localhost');
  const [prefix, folder] = Object.entries(ENGINE_MOUNTS).find(([start]) => pathname.startsWith(start));
  const file = path.join(folder, pathname.slice(prefix.length));
  if (!existsSync(file)) return response.writeHead(404).end();
  const body = compressed(file);
  const type = TYPES[path.extname(file)];
  response.writeHead(200, {
    ...ISOLATION,
    'Content-Type': type,
    'Content-Encoding': 'br',
    'Cache-Control': 'max-age=60',
  });
  lineFreeAt = Math.max(lineFreeAt, performance.now());
  for (let start = 0; start < body.length; start += PACKET_BYTES) {
    const packet = body.subarray(start, start + PACKET_BYTES);
    if (isThrottled) await sleep(Math.max(0, (lineFreeAt += packet.length / BYTES_PER_MS) - performance.now()));
    response.write(packet);
  }
  response.end();
}

const { values } = parseArgs({ options: { ...buildOptions, 'no-build': { type: 'boolean' } } });
if (!values['no-build']) await buildPackage(values);
const server = createServer(answer);
await once(server.listen(0, '127.0.0.1'), 'listening');
const url = `http://127.0.0.1:${server.address().port}`;
const browser = await startBrowser(inRoot('target/bench'));

async function ratioOn(threads) {
  const times = { headrace: [], duckdb: [] };
  for (let load = 0; load < LOADS; load++) {
    for (const name of Object.keys(times)) times[name].push(await browser.timeFirstAnswer(name, threads, url));
  }
  const [ours, theirs] = Object.values(times).map(median);
  console.log(
    `${isThrottled ? '10 Mbit/s' : 'loopback'}, ${threads} threads: ${ours.toFixed()} ms to ${theirs.toFixed()}`,
  );
  return ours / theirs;
}

const figures = {};
for (const line of ['over loopback', 'at 10 Mbit/s']) {
  isThrottled = line !== 'over loopback';
  const ratios = [await ratioOn(1), await ratioOn(2)];
  figures[`Page load to first answer ${line}, to duckdb-wasm on 1 / 2 threads`] = factors(ratios);
}
record('bench:startup', figures);
await browser.close();
server.closeAllConnections();
server.close();
