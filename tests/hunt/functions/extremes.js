// Calls each function as its example in the reference does, with one literal at a time replaced by an extreme one.

import { readFileSync } from 'node:fs';

import { inRoot } from '../../../web/scripts/shell.js';

const NUMBERS = '0 -1 255 2147483648 -9223372036854775808 9223372036854775807 18446744073709551615 1e308 nan NULL';
const STRINGS = ["''", "'\\xff\\xc3'", "'%'", "'né😀\\0'", "'9999-12-31 23:59:59'", "'0000-00-00'", 'NULL'];

const LITERAL = /'(?:[^'\\]|\\.)*'|(?<![\w.]|numbers\()\d+(?:\.\d+)?|\[[\d, ]+\]/g;

function extremesLike(literal) {
  if (literal.startsWith("'")) return STRINGS;
  return literal.startsWith('[') ? ['[]', 'emptyArrayInt64()', '[NULL, 1]', '[nan, inf]'] : NUMBERS.split(' ');
}

export function* extremeCalls() {
  const rows = readFileSync(inRoot('docs/functions.md'), 'utf8').matchAll(/^\| `.* \| `(.+)` \| .* \|$/gm);
  for (const [, example] of rows) {
    const sql = (example.startsWith('SELECT ') ? example : `SELECT ${example}`).replaceAll('\\|', '|');
    for (const { 0: literal, index } of sql.matchAll(LITERAL)) {
      for (const extreme of extremesLike(literal)) {
        yield `${sql.slice(0, index)}${extreme}${sql.slice(index + literal.length)}`;
      }
    }
  }
}

/** The message, if the call meets a bug. Any other error is a right answer here. */
export const bugIn = (db, sql) =>
  db.queryText(sql, { settings: { max_execution_time: 1 } }).then(
    () => undefined,
    (error) => (error.type === 'LOGICAL_ERROR' ? error.message : undefined),
  );
