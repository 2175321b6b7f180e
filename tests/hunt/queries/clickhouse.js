// ClickHouse's answers, from chdb. They are kept under target/, so a hunt that is run again asks only what is new.

import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

import { fail, inRoot, output, run, which } from '../../../web/scripts/shell.js';

const CHDB = { chdb: '4.5.1', 'chdb-core': '26.11.1' };
const FOLDER = inRoot('target/hunt');

/** Headrace has no Variant, and its zone is UTC on any machine. The rest only saves time. */
const SETTINGS = `SET use_variant_as_common_type = 0, session_timezone = 'UTC', max_threads = 1, compile_expressions = 0,
  compile_aggregate_expressions = 0, compile_sort_description = 0, use_query_condition_cache = 0`;

function startPython() {
  const python = which(['python3', 'python']) ?? fail('Comparing with ClickHouse needs Python 3 and pip.');
  const env = { PYTHONPATH: `${FOLDER}/python` };
  const version = `from importlib.metadata import version; print(version('chdb-core'))`;
  if (output(python, ['-c', version], env) !== CHDB['chdb-core']) {
    const packages = Object.entries(CHDB).map((entry) => entry.join('=='));
    run(python, ['-m', 'pip', 'install', '--quiet', '--upgrade', '--target', env.PYTHONPATH, ...packages]);
  }
  const options = { env: { ...process.env, ...env }, stdio: ['pipe', 'pipe', 'ignore'] };
  const child = spawn(python, [inRoot('tests/hunt/queries/clickhouse.py')], options);
  // A write to a process that has crashed shows as the end of its answers.
  child.stdin.on('error', () => {});
  return { input: child.stdin, lines: createInterface({ input: child.stdout })[Symbol.asyncIterator]() };
}

export class ClickHouse {
  #python;
  #setup = [];
  #isSetUp = false;
  #file;
  #known = {};

  /** The statements that make the tables of the next queries. */
  use(setup) {
    this.#save();
    [this.#setup, this.#isSetUp] = [[SETTINGS, ...setup], false];
    const hash = createHash('sha256').update(JSON.stringify([CHDB, this.#setup]));
    this.#file = `${FOLDER}/answers/${hash.digest('hex')}.json`;
    this.#known = existsSync(this.#file) ? JSON.parse(readFileSync(this.#file, 'utf8')) : {};
  }

  /** `{ text }` in TSVWithNamesAndTypes, or `{ error, message }`. */
  async answer(sql) {
    if (this.#known[sql]) return this.#known[sql];
    for (const statement of this.#isSetUp ? [] : this.#setup) {
      const { error, message } = await this.#ask(statement);
      if (error) throw new Error(`ClickHouse refused ${statement}: ${message}`);
    }
    this.#isSetUp = true;
    return (this.#known[sql] = await this.#ask(sql));
  }

  async #ask(sql) {
    this.#python ??= startPython();
    this.#python.input.write(`${JSON.stringify(sql)}\n`);
    const { value, done } = await this.#python.lines.next();
    if (!done) return JSON.parse(value);
    [this.#python, this.#isSetUp] = [undefined, false];
    return { error: 'CRASH', message: 'The process ended' };
  }

  #save() {
    mkdirSync(`${FOLDER}/answers`, { recursive: true });
    if (this.#file) writeFileSync(this.#file, JSON.stringify(this.#known));
  }

  close() {
    this.#save();
    this.#python?.input.end();
  }
}
