// Workers that do not start, die or trap. Each test runs a copy of the package's workers with a fault put before their code.

import assert from 'node:assert/strict';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { pathToFileURL } from 'node:url';

import { open } from 'headrace';

import { inRoot } from '../../web/scripts/shell.js';
import { wasmFiles } from '../../web/scripts/wasm.js';
import { ENDLESS, failsWith, newFolder, valueOf } from './support.js';

/** `fault` runs in every worker, with the worker's port. */
async function openWith(test, threads, fault) {
  const folder = newFolder(test);
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
  for (const build of ['st', 'mt']) {
    const worker = `worker.${build}.node.js`;
    const prelude = `(${fault})((await import('node:worker_threads')).parentPort);\n`;
    writeFileSync(join(folder, worker), prelude + readFileSync(inRoot('pkg', worker), 'utf8'));
    for (const wasm of wasmFiles(inRoot('pkg'), build)) symlinkSync(inRoot('pkg', wasm), join(folder, wasm));
  }
  const db = await open({ threads, assetsUrl: pathToFileURL(folder) });
  test.after(() => db.close());
  return db;
}

async function assertAllReject(db, type, message) {
  const stream = db.stream('SELECT number FROM system.numbers');
  const read = async () => {
    for await (const block of stream) assert.ok(block.rowCount > 0);
  };
  const calls = [db.query(ENDLESS), read(), db.query("SELECT 'fault', max(number) FROM system.numbers_mt")];
  await Promise.all(calls.map((call) => failsWith(call, type, message)));
  await failsWith(db.query('SELECT 1'), type, message);
}

it('falls back to one thread where shared memory is refused', async (test) => {
  const db = await openWith(test, 2, () => {
    WebAssembly.Memory = new Proxy(WebAssembly.Memory, {
      construct() {
        throw new RangeError('Out of memory');
      },
    });
  });
  assert.deepEqual([db.info.build, db.threads], ['st', 1]);
  assert.match(db.info.reason, /refused shared memory/);
  assert.equal(await valueOf(db, 'SELECT count() FROM numbers_mt(1000000)'), 1e6);
});

it('does without a pool that cannot start', async (test) => {
  const db = await openWith(test, 3, (port) => port.on('message', ({ kind }) => kind === 'pool' && process.exit(1)));
  assert.deepEqual([db.threads, db.info.reason], [1, 'Only 1 of 3 threads started']);
  assert.equal(await valueOf(db, 'SELECT count() FROM numbers_mt(1000000)'), 1e6);
});

for (const threads of [1, 2]) {
  it(`rejects every call when the engine's worker dies, on ${threads} thread(s)`, async (test) => {
    const dies = (port) => port.on('message', ({ query }) => query?.sql.includes('fault') && process.exit(7));
    await assertAllReject(await openWith(test, threads, dies), 'SYSTEM_ERROR', /code 7/);
  });

  it(`rejects every call when the instance traps, on ${threads} thread(s)`, async (test) => {
    const traps = (port) =>
      port.on('message', ({ query }) => {
        if (!query?.sql.includes('fault')) return;
        performance.now = () => {
          throw new WebAssembly.RuntimeError('unreachable');
        };
      });
    await assertAllReject(await openWith(test, threads, traps), 'LOGICAL_ERROR', /stopped: unreachable/);
  });
}

it('rejects every call when a worker of the pool dies in the middle of its work', async (test) => {
  // A pool worker reads the clock only while it works on a query that has a time limit.
  const dies = (port) => port.on('message', ({ kind }) => kind === 'pool' && (performance.now = () => process.exit(7)));
  const db = await openWith(test, 2, dies);
  await db.exec('SET max_execution_time = 1000');
  await assertAllReject(db, 'LOGICAL_ERROR', /code 7/);
});
