// The cases of tests/sql on the built package, where `usize` has 32 bits, kernels use SIMD and the maths library differs.

import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { it } from 'node:test';

import { open } from 'headrace';

const folder = new URL('../sql/', import.meta.url);

/** The native runner checks names and types, so only rows and errors are kept. */
function casesIn(text) {
  const cases = [];
  let statement = [];
  for (const line of text.split('\n')) {
    if (/^--[>!]/.test(line)) cases.at(-1).expected.push(line);
    if (line.startsWith('--') || !line) continue;
    statement.push(line);
    if (!line.endsWith(';')) continue;
    cases.push({ sql: statement.join('\n'), expected: [] });
    statement = [];
  }
  return cases;
}

async function answer(db, sql) {
  try {
    const text = await db.queryText(sql, { escapeFormulas: false });
    const lines = text ? text.replace(/\n$/, '').split('\n') : [];
    return lines.map((line) => `--> ${line}`);
  } catch (error) {
    return [`--! ${error.type}`];
  }
}

for (const file of readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.sql'))) {
  it(file, async () => {
    const db = await open({
      threads: 1,
      settings: { dialect: file.startsWith('standard') ? 'standard' : 'clickhouse' },
    });
    const failures = [];
    for (const { sql, expected } of casesIn(readFileSync(new URL(file, folder), 'utf8'))) {
      const found = await answer(db, sql);
      if (found.join('\n') !== expected.join('\n')) failures.push([sql, 'expected:', ...expected, 'found:', ...found]);
    }
    await db.close();
    assert.ok(failures.length === 0, failures.map((lines) => lines.join('\n')).join('\n\n'));
  });
}
