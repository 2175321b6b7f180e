// Headrace, PostgreSQL and DuckDB, each answering with rows of text.

import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

import { PGlite } from '@electric-sql/pglite';

import { ensureDuckDB } from '../../../../web/scripts/peers.js';
import { inRoot } from '../../../../web/scripts/shell.js';

/**
 * @typedef {(string | null)[]} Row
 * @typedef {{ rows?: Row[], types?: number[], error?: string }} Answer PostgreSQL's has the ids of its types.
 * @typedef {{ answer(sql: string): Promise<Answer>, close(): unknown }} Engine
 */

/** @type {Record<string, string>} */
const ESCAPES = { n: '\n', t: '\t', r: '\r', 0: '\0' };

/** @param {string} field */
const fromTsv = (field) => (field === '\\N' ? null : field.replace(/\\(.)/g, (_, letter) => ESCAPES[letter] ?? letter));

/**
 * @param {string} entry The module that exports `open`.
 * @param {number} [threads]
 * @returns {Promise<Engine>}
 */
export async function startHeadrace(entry, threads = 1) {
  const db = await (await import(entry)).open({ threads });
  return {
    async answer(sql) {
      try {
        const text = await db.queryText(/^(SELECT|WITH)/.test(sql) ? `${sql} FORMAT TSV` : sql, {
          escapeFormulas: false,
        });
        const lines = text.split('\n').slice(0, -1);
        return { rows: lines.map((/** @type {string} */ line) => line.split('\t').map(fromTsv)) };
      } catch (error) {
        return { error: `${error.type ?? 'CRASH'}: ${error.message.split('\n')[0]}` };
      }
    },
    close: () => db.close(),
  };
}

/** @returns {Promise<Engine>} */
export async function startPostgres() {
  const db = await PGlite.create();
  await db.exec("SET TimeZone = 'UTC'");
  const parsers = Object.fromEntries(Object.keys(db.parsers).map((type) => [type, String]));
  return {
    async answer(sql) {
      try {
        const [{ rows, fields }] = await db.exec(sql, { rowMode: 'array', parsers });
        return { rows, types: fields.map((field) => field.dataTypeID) };
      } catch (error) {
        return { error: `${error.code}: ${error.message}` };
      }
    },
    close: () => db.close(),
  };
}

/** @returns {Engine} */
export function startDuckDB() {
  const { python, env } = ensureDuckDB();
  const script = inRoot('tests/hunt/queries/standard/duck.py');
  const child = spawn(python, [script], { env: { ...process.env, ...env }, stdio: ['pipe', 'pipe', 'inherit'] });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return {
    async answer(sql) {
      child.stdin.write(`${JSON.stringify(sql)}\n`);
      const { value, done } = await lines.next();
      if (done) throw new Error(`DuckDB ended at ${sql}`);
      return JSON.parse(value);
    },
    close: () => child.stdin.end(),
  };
}

/**
 * @param {Record<string, Engine>} engines
 * @param {string[]} statements
 */
export async function setUp(engines, statements) {
  for (const [name, engine] of Object.entries(engines)) {
    for (const statement of statements) {
      const { error } = await engine.answer(statement);
      if (error) throw new Error(`${name} refused ${statement}: ${error}`);
    }
  }
}
