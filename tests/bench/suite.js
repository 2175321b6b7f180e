// Reads a suite's folder.

import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';

import { fail } from '../../web/scripts/shell.js';

/** Queries stand under headings such as `-- Q7 Title`, or else one on each line. */
export function parseQueries(text) {
  const code = (part) => part.split(/\r?\n/).filter((line) => line.trim() && !line.startsWith('--'));
  const sections = text.split(/^-- Q(?=\d)/m).slice(1);
  if (sections.length === 0) return code(text).map((sql, index) => ({ number: index + 1, sql }));
  return sections.map((section) => {
    const [, number, title, body] = section.match(/^(\d+) *(.*)([^]*)/);
    return { number: Number(number), title, sql: code(body).join('\n') };
  });
}

export function readSuite(folder, { withPeer, withNative, scale }) {
  const withDuckDB = withPeer || withNative;
  const read = (name) => {
    const file = path.join(folder, name);
    return existsSync(file) ? readFileSync(file, 'utf8').replaceAll('$scale', scale) : fail(`The suite has no ${file}`);
  };
  const schema = read('schema.sql');
  const tables = Array.from(schema.matchAll(/CREATE TABLE (\w+)/gi), (match) => match[1]);
  const peerQueries = withDuckDB ? parseQueries(read('queries.duckdb.sql')) : [];
  const queries = parseQueries(read('queries.sql')).map((query) => ({
    ...query,
    peerSql: (peerQueries.find(({ number }) => number === query.number) ?? query).sql,
  }));
  return { schema, peerSchema: withDuckDB ? read('schema.duckdb.sql') : '', tables, queries };
}

/** The first of the folders that has a file for every table. */
export function findData(folders, tables, ending) {
  return folders.find((folder) => tables.every((table) => existsSync(path.join(folder, `${table}.${ending}`))));
}

/** `choice` is a list such as `1,5-9`. */
export function chooseQueries(queries, choice) {
  if (!choice) return queries;
  const ranges = choice.split(',').map((range) => range.replace(/q/gi, '').split('-').map(Number));
  const chosen = queries.filter(({ number }) => ranges.some(([from, to = from]) => from <= number && number <= to));
  return chosen.length > 0 ? chosen : fail(`${choice} names none of the ${queries.length} queries`);
}
