// Keeps the main figures of the smaller benchmarks, for `npm run bench:docs`.

import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';

import { inRoot } from '../../web/scripts/shell.js';

const FOLDER = inRoot('target/bench-figures');

/** `figures` has the text of each result under its label. It replaces what the same command recorded before. */
export function record(command, figures) {
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(path.join(FOLDER, `${command.replace(/\W+/g, '-')}.json`), JSON.stringify({ command, figures }));
}

export function recorded() {
  const names = existsSync(FOLDER) ? readdirSync(FOLDER).sort() : [];
  return names.map((name) => JSON.parse(readFileSync(path.join(FOLDER, name), 'utf8')));
}

export const factors = (numbers, digits = 2) => numbers.map((number) => `${number.toFixed(digits)}×`).join(' / ');
