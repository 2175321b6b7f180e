// The example dashboard on either engine, with a brush that is moved by a script.

import { AsyncDuckDB, VoidLogger } from '@duckdb/duckdb-wasm';
import { wasmConnector } from '@uwdata/mosaic-core';
import { showDashboard } from '../../../examples/dashboard/dashboard.ts';

const CONNECTORS = {
  async headrace(threads) {
    const [{ open }, { headraceConnector }] = await Promise.all([import('/pkg/index.js'), import('/pkg/mosaic.js')]);
    return headraceConnector(await open({ threads }));
  },
  async duckdb(threads) {
    const build = threads > 1 ? 'coi' : 'eh';
    const url = (name) => new URL(`/duckdb/duckdb-${name}`, location.href).href;
    const duckdb = new AsyncDuckDB(new VoidLogger(), new Worker(url(`browser-${build}.worker.js`)));
    await duckdb.instantiate(url(`${build}.wasm`), threads > 1 ? url('browser-coi.pthread.worker.js') : null);
    await duckdb.open({ maximumThreads: threads });
    const connection = await duckdb.connect();
    await connection.query('SET autoinstall_known_extensions = false; SET autoload_known_extensions = false');
    if (threads > 1) await connection.query(`SET threads = ${threads}`);
    return wasmConnector({ duckdb, connection });
  },
};

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Gives the milliseconds of each chart's drag, of its first position and of the later ones, and the counts that were shown. */
export async function brush(engine, { threads, rows, preaggregates, moves }) {
  const [parent, status] = ['main', 'output'].map((name) => document.body.appendChild(document.createElement(name)));
  const selection = await showDashboard(await CONNECTORS[engine](threads), { rows, parent, status, preaggregates });
  while (parent.querySelectorAll('.interval-x').length < parent.children.length || !status.textContent) await pause(20);

  const [drags, firsts, later, counts] = [[], [], [], []];
  for (const { value: plot } of parent.children) {
    const [interval] = plot.interactors;
    for (let move = 0; move <= moves; move++) {
      const startedAt = performance.now();
      // Each range is new, so Mosaic's cache answers none.
      interval.publish([60 + 7 * move, 180 + 9 * move]);
      await selection.pending('value');
      (move === 0 ? firsts : later).push(performance.now() - startedAt);
      counts.push(status.textContent);
      await pause(30);
    }
    drags.push(later.slice(-moves).reduce((sum, ms) => sum + ms, firsts.at(-1)));
    interval.publish(undefined);
    await selection.pending('value');
  }
  return { drags, firsts, later, counts };
}
