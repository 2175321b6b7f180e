// Native DuckDB, in a Python process.

import { spawn } from 'node:child_process';
import path from 'node:path';
import { createInterface } from 'node:readline';

import { ensureDuckDB } from '../../web/scripts/peers.js';
import { inRoot } from '../../web/scripts/shell.js';
import { importStatement } from './page/duckdb-import.js';

export async function openNative(threads, dataFolder) {
  const { python, env } = ensureDuckDB();
  const options = { env: { ...process.env, ...env, TZ: 'UTC' }, stdio: ['pipe', 'pipe', 'inherit'] };
  const child = spawn(python, [inRoot('tests/bench/native.py')], options);
  const answers = createInterface(child.stdout)[Symbol.asyncIterator]();

  async function timeOnce(sql) {
    child.stdin.write(`${JSON.stringify(sql)}\n`);
    const { value, done } = await answers.next();
    const { ms, error } = done ? { error: 'Its process ended' } : JSON.parse(value);
    if (error) throw new Error(`Native DuckDB: ${error}`);
    return ms;
  }

  await timeOnce(`SET threads = ${threads}; SET enable_progress_bar = false`);
  return {
    /** Without a schema, the types are inferred. */
    async load(schema, tables) {
      if (schema?.trim()) await timeOnce(schema);
      let ms = 0;
      for (const table of tables) {
        ms += await timeOnce(importStatement(table, path.join(dataFolder, `${table}.csv`), schema === undefined));
      }
      return ms;
    },
    /** The best of some runs after one to warm up. */
    async time(sql, runs) {
      const times = [];
      while (times.length <= runs) times.push(await timeOnce(sql));
      return Math.min(...times.slice(1));
    },
    close: () => child.stdin.end(),
  };
}
